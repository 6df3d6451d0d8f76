"""Erase the text of removed videos and sidecars, while queries go on reading the last index."""

from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.store.artifacts import Artifact, Stage
from shotdex.store.files import discard_artifact, stored_artifacts
from shotdex.text.compaction import SHARD_STAGES, embeddings_of_shards, rewrite_shards
from shotdex.text.planning import plan_text
from shotdex.text.stages import transcribe_speech


class TextErasure:
    """Call `rewrite`, then plan and build the text again, and then call `discard`."""

    def __init__(self, library: Library, settings: LibrarySettings) -> None:
        self._library, self._kept = library, library.catalogue.kept_videos()
        planned = plan_text(library, settings, parts=()).passages.settings["units"]
        self._wanted = set().union(*planned.values())
        self.shards = list(filter(self._names_erased_text, stored_artifacts(library.store)))

    def rewrite(self) -> None:
        """The shards' recipes stay, since the index that queries read is made from them."""
        embeddings = embeddings_of_shards(self._library)
        for shard in self.shards:
            if self._library.path(shard).exists():
                rewrite_shards(self._library, [shard], embeddings, self._is_kept)

    def discard(self) -> None:
        """Delete the recipes that named such text, and all that was made from it."""
        store, stale = self._library.store, {shard.folder for shard in self.shards}
        made = [a for a in stored_artifacts(store) if not stale.isdisjoint(a.upstream())]
        # Inputs last: without them, what an interruption leaves could not be traced.
        for artifact in sorted(made, key=lambda artifact: -len(artifact.upstream())):
            discard_artifact(store, artifact.folder)

    def _names_erased_text(self, artifact: Artifact) -> bool:
        units = artifact.settings["units"] if artifact.is_of(*SHARD_STAGES) else ()
        return not all(self._is_kept(artifact.stage, key, video) for key, video, _ in units)

    def _is_kept(self, stage: Stage, key: str, video: str) -> bool:
        """Speech is costly, so it stays even while subtitles stand in for it."""
        return video in self._kept if stage.name == transcribe_speech.name else key in self._wanted
