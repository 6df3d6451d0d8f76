"""Describe the files of a part, in the form that `list_items` takes."""

from collections import defaultdict
from collections.abc import Mapping

from shotdex.library.library import Library
from shotdex.methods.part import Member, whole_file_ids


def members_of(library: Library, files: Mapping[str, str], whole: bool) -> dict[str, Member]:
    """`files` gives each name's video. With `whole`, and for stills, a file is one item."""
    batches = defaultdict(list)
    for batch, videos in library.batches.items():
        for video in videos:
            batches[video].append(batch)
    infos, ids = library.catalogue.infos(), whole_file_ids(list(files))
    return {
        name: Member(name, video, whole or infos[video].kind != "video", batches[video], ids[name])
        for name, video in files.items()
    }
