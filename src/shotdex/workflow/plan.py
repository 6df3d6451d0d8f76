"""Turn a configuration into the files that the rule `all` asks for."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from shotdex.features.model_source import resolve_model
from shotdex.library.artifacts import Artifact
from shotdex.library.library import Library
from shotdex.library.stages import MODEL
from shotdex.library.update import add_and_scan, lock, use_parts
from shotdex.media.packaged import packaged_clips, packaged_photos
from shotdex.workflow.config import Config


@dataclass
class Plan:
    """`wanted` pairs each artifact with its library; `locks` are held until the run ends."""

    wanted: list[tuple[Library, Artifact]] = field(default_factory=list)
    locks: list[object] = field(default_factory=list)
    closing_words: str = ""

    def targets(self) -> list[str]:
        return [str(library.path(a).relative_to(Path.cwd())) for library, a in self.wanted]

    def missing(self) -> list[tuple[Library, Artifact]]:
        return [(library, a) for library, a in self.wanted if not library.path(a).exists()]

    def download_models(self) -> None:
        """Done by the main process, which has a terminal for progress and a network."""
        for library, artifact in self.missing():
            for source in artifact.upstream().values():
                if source.stage == MODEL and not library.path(source).exists():
                    resolve_model(**source.settings)


def plan_workflow(config: Config) -> Plan:
    videos = config.videos or [*map(str, packaged_clips() + packaged_photos())]
    library = Library(Path("results/library"), create=True)
    held = lock(library)
    add_and_scan(library, videos)
    wanted = [(library, artifact) for artifact in use_parts(library, config)]
    option = f"--library {shlex.quote(str(library.folder))}"
    return Plan(wanted, [held], f'Search it: shotdex search {option} "a rocket"')
