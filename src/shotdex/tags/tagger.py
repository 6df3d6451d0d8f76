"""Tag a library's shots.

tags = Tagger(Library(folder)).tag()
tags.top_concepts(shot_id), tags.assigned_shots("dog")
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np

from shotdex.features.encoder import Encoder
from shotdex.inputs.labels import Label
from shotdex.inputs.names import Name
from shotdex.inputs.ontology import Ontology
from shotdex.library.decoded import keyframe_jpegs
from shotdex.library.library import Library
from shotdex.library.shot_table import read_keyframes, read_shots
from shotdex.library.stages import PASSAGES, SEARCH
from shotdex.methods.part import Item, Part
from shotdex.search.index import SearchIndex
from shotdex.tags.concepts import embed_concepts, general_concepts, general_relations
from shotdex.tags.footage import Footage
from shotdex.tags.fusion import Examples, Switches, tag_probabilities
from shotdex.tags.labelling import POSITIVE, labelled_items, without_positives
from shotdex.tags.motion import MOTION_VERSION, keyframe_motion
from shotdex.tags.outside import ListedPart, Progress, describe_files, remembered
from shotdex.tags.relations import NO_RELATIONS, consistent, with_related
from shotdex.tags.results import Tags
from shotdex.tags.training import labelled_paths, place_labels, require_shots

_EVERYTHING = Switches()


class Tagger:
    """Keeps the library's index and model loaded."""

    def __init__(self, library: Library, threads: int | None = None) -> None:
        self.library = library
        artifact, folder = library.require(SEARCH, "pictures")
        self.is_current = folder.name == library.state
        self._decoded = artifact.inputs["shots"].inputs["decoded"]
        self._index = SearchIndex.load(folder)
        self.encoder = Encoder(self._index.source, threads)

    @cached_property
    def shots(self) -> ListedPart:
        """Every shot, under each path of its video."""
        paths, files = defaultdict(list), defaultdict(list)
        for record in sorted(self.library.catalogue.files(), key=lambda r: r.state == "missing"):
            paths[record.video].append(str(record.path))
        items = []
        for shot in read_shots(self._index.shot_table):
            first = next(iter(paths[shot.video]), "")  # none if removed since it was indexed
            items.append(Item(shot.id, first, shot.video, shot.start, shot.end))
            for path in paths[shot.video]:
                files[path].append(shot.number)
        return ListedPart(items, self._index.shots, dict(sorted(files.items())))

    def tag(
        self,
        concepts: Sequence[Name] | None = None,
        labels: Sequence[Label] = (),
        train: Path | None = None,
        ontology: Ontology | None = None,
        switches: Switches = _EVERYTHING,
        progress: Progress | None = None,
    ) -> Tags:
        """Score every shot, by default for the general concepts and their relations.

        `labels` name the library's files or shots, or files in the folder `train`.
        """
        asked = list(concepts or general_concepts())
        ontology = ontology or (NO_RELATIONS if concepts else general_relations())
        ontology = ontology if switches.ontology else NO_RELATIONS
        scored, index = with_related(asked, ontology), self._index
        no_colours = np.empty((len(index.shots), 0), np.float32)
        footage = Footage(len(self.shots.items), index.shots, index.vectors, no_colours)
        examples, notes = None, []
        if switches.labels and labels and len(index.shots):
            placed = place_labels(labels, self.shots, train)
            footage = footage._replace(colours=self._of_keyframes("colours 1", _stored_colours))
            inside = labelled_items(self.shots, placed.inside, scored, ontology)
            examples = Examples.of(footage, inside, is_tagged=True)
            if placed.outside:
                part, training = self.read_files(labelled_paths(placed.outside), progress)
                require_shots(part, placed.outside)
                others = Examples.of(
                    training, labelled_items(part, placed.outside, scored, ontology)
                )
                examples = Examples(*map(np.concatenate, zip(examples, others, strict=True)))
            taught = compress(scored, (examples.verdicts == POSITIVE).any(axis=0))
            if lacking := without_positives(asked, taught):
                notes.append(f"{lacking}: scored from the name alone")

        speeds = partial(self._of_keyframes, f"motion {MOTION_VERSION}", keyframe_motion)
        mentions = None
        if switches.mentions and (passages := self.library.find(PASSAGES)):
            from shotdex.tags.mentions import mention_log_odds

            mentions = mention_log_odds(self.shots, passages[1], scored)
        vectors = embed_concepts(self.encoder, scored)
        scores = tag_probabilities(footage, vectors, switches, examples, speeds, mentions)
        return Tags(asked, self.shots, consistent(scores, scored, ontology)[:, : len(asked)], notes)

    def read_files(
        self, paths: Sequence[Path], progress: Progress | None = None
    ) -> tuple[Part, Footage]:
        """The shots and features of files that are not in the library."""

        def describe(pictures: list[np.ndarray]) -> dict[str, np.ndarray]:
            vectors = self.encoder.pictures(pictures).astype(np.float16)
            return {"vectors": vectors, "colours": _colours(pictures)}

        recipe = ("vectors and colours 1", self.encoder.folder.name)
        part, arrays = describe_files(paths, self._decoded.settings, describe, recipe, progress)
        vectors = arrays["vectors"].astype(np.float32)
        return part, Footage(len(part.items), part.item_of, vectors, arrays["colours"])

    def _of_keyframes(self, name: str, measure: Callable[[Path], np.ndarray]) -> np.ndarray:
        """`measure` of each stored batch, taken the first time that it is needed."""
        keyframes, blocks = read_keyframes(self._index.shot_table), {}
        for batch in {keyframe.batch for keyframe in keyframes}:
            path = self.library.path(self._decoded, batch)
            key = (name, self._decoded.folder, batch, path.stat().st_size)
            blocks[batch] = remembered(key, lambda path=path: {"rows": measure(path)})["rows"]  # type: ignore[misc]
        return np.array([blocks[keyframe.batch][keyframe.row] for keyframe in keyframes])


def _stored_colours(decoded: Path) -> np.ndarray:
    from shotdex.media.jpeg import from_jpeg

    return _colours(map(from_jpeg, keyframe_jpegs(decoded)))


def _colours(pictures: Iterable[np.ndarray]) -> np.ndarray:
    from shotdex.features.hsv import hsv_feature

    return np.array([hsv_feature(rgb) for rgb in pictures], np.float32)
