"""Erase the text of removed videos and sidecars, while queries go on reading the last index."""

from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.store.artifacts import Stage
from shotdex.store.files import discard_artifact, stored_artifacts
from shotdex.text.compaction import erase_from_shards, shards_to_erase
from shotdex.text.planning import plan_text
from shotdex.text.stages import transcribe_speech


class TextErasure:
    """Call `rewrite`, then plan and build the text again, and then call `discard`."""

    def __init__(self, library: Library, settings: LibrarySettings) -> None:
        self._library, self._kept = library, library.catalogue.kept_videos()
        planned = plan_text(library, settings, parts=()).passages.settings["units"]
        self._wanted = set().union(*planned.values())
        self.shards = shards_to_erase(library, self._is_kept)

    def rewrite(self) -> None:
        erase_from_shards(self._library, self.shards, self._is_kept)

    def discard(self) -> None:
        """Delete the recipes that named such text, and all that was made from it."""
        store, stale = self._library.store, {shard.folder for shard in self.shards}
        made = [a for a in stored_artifacts(store) if not stale.isdisjoint(a.upstream())]
        # Inputs last: without them, what an interruption leaves could not be traced.
        for artifact in sorted(made, key=lambda artifact: -len(artifact.upstream())):
            discard_artifact(store, artifact.folder)

    def _is_kept(self, stage: Stage, key: str, video: str) -> bool:
        """Speech is costly, so it stays even while subtitles stand in for it."""
        return video in self._kept if stage.name == transcribe_speech.name else key in self._wanted
