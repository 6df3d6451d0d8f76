"""Divide a split's files into references and unrelated footage, so that ground truth is exact.

Were a reference's duplicate among the references, finding it would count as a false alarm; and
among the unrelated footage, it would put a copy into a query that is said to have none.
"""

from collections import defaultdict
from pathlib import Path

from shotdex.errors import UserError
from shotdex.experiments.collection import Collection
from shotdex.experiments.copy_settings import CopyQuestions
from shotdex.inputs.copies import read_relatives
from shotdex.media.formats import has_media_name
from shotdex.storage import digest


def split_footage(
    collection: Collection, split: str, settings: CopyQuestions
) -> tuple[list[str], list[str]]:
    """The names of the references and of the unrelated videos: one file of each family."""
    files, infos = collection.files, collection.library.catalogue.infos()
    family_of = families(collection, settings.duplicates)

    def seconds(name: str) -> float:
        return infos[files[name]].duration if infos[files[name]].kind == "video" else 0.0

    longest = {
        family_of[files[name]]: name
        for name in sorted(collection.splits[split], key=lambda name: (seconds(name), name))
    }
    usable = [name for name in longest.values() if seconds(name) >= settings.lengths[0]]
    if isinstance(settings.unrelated, float):
        # By content, so that most videos keep their side as others come.
        usable.sort(key=lambda name: digest(settings.seed, files[name]))
        count = min(max(round(settings.unrelated * len(usable)), 1), len(usable) - 1)
        unrelated = set(usable[:count])
    else:
        names = [collection.names.require(name, "copies.unrelated") for name in settings.unrelated]
        named = {family_of[files[name]] for name in names if name in files}
        unrelated = {name for family, name in longest.items() if family in named}
    if not 0 < len(unrelated.intersection(usable)) < len(usable):
        raise UserError(
            f"collection {collection.name}: copy queries need a reference and an unrelated video "
            f"of at least {settings.lengths[0]:g} s, but its {split} part has {len(usable)} "
            f"distinct videos that long, {len(unrelated.intersection(usable))} of them unrelated"
        )
    return sorted(set(longest.values()) - unrelated), sorted(unrelated)


def families(collection: Collection, tables: list[str]) -> dict[str, frozenset[str]]:
    """For each video's id, the ids of all that are linked to it, directly or through others."""
    linked = defaultdict(set)
    for table in tables:
        for written, family, where in read_relatives(collection.path(table)):
            file = Path(written)
            if file.suffix and not has_media_name(file) and not collection.names.find(written):
                continue  # a manifest may list subtitles too
            if (name := collection.names.require(written, where)) in collection.files:
                linked[table, family].add(collection.files[name])
    family_of = {video: frozenset([video]) for video in collection.files.values()}
    for videos in linked.values():
        joined = frozenset().union(*(family_of[video] for video in videos))
        family_of |= dict.fromkeys(joined, joined)
    return family_of
