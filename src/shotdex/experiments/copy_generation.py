"""Generate a part's copy queries and their ground truth, as steps."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

from shotdex.copies.method import list_copy_queries
from shotdex.errors import MediaError, UserError
from shotdex.evaluation.copy_queries.plan import (
    PICTURE_TRANSFORMATIONS,
    SILENT,
    SOUND_TRANSFORMATIONS,
    Excerpt,
    QueryPlan,
    plan_queries,
)
from shotdex.evaluation.copy_scores import Query, Source
from shotdex.experiments.copy_settings import CopyQuestions
from shotdex.library.identity import unchanged_path
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

QUERIES_PER_JOB = 20


def generated_queries(footage: Artifact, settings: CopyQuestions) -> tuple[Artifact, Artifact]:
    """The queries and their truth. `footage` maps `references` and `unrelated` to videos."""
    pictures = _chosen("pictures", settings.pictures, PICTURE_TRANSFORMATIONS)
    sounds = _chosen("sounds", settings.sounds, (SILENT, *SOUND_TRANSFORMATIONS))
    # Plans are drawn for every transformation, so that adding one redoes no other's queries.
    plans = plan_copy_queries(
        footage=footage, count=settings.count, seed=settings.seed, lengths=list(settings.lengths)
    )
    transformations = list(itertools.product(pictures, sounds))
    groups = {
        f"{picture}.{sound}.{first}": render_copy_queries(
            plans=plans, picture=picture, sound=sound, first=first
        )
        for picture, sound in transformations
        for first in range(0, settings.count, QUERIES_PER_JOB)
    }
    return list_copy_queries(**groups), list_copy_truth(
        plans=plans, transformations=transformations
    )


@step(".json", name="copy_query_plans")
def plan_copy_queries(
    job: Job, footage: Input, count: int, seed: int, lengths: list[float]
) -> list[dict[str, Any]]:
    """Silent plans that name each file as the collection does, so that it may move."""
    sides = footage.load()
    references, unrelated = (
        {_path(job, name, video): name for name, video in sides[side].items()}
        for side in ("references", "unrelated")
    )
    names = references | unrelated
    plans = plan_queries(list(references), list(unrelated), count, seed, (lengths[0], lengths[1]))

    def stored(excerpt: Excerpt) -> tuple[str, float, float]:
        return names[excerpt.path], excerpt.start, excerpt.end

    return [
        vars(plan) | {"parts": list(map(stored, plan.parts)), "other": stored(plan.other)}
        for plan in plans
    ]


@step("", name="copy_query_files")
def render_copy_queries(job: Job, plans: Input, picture: str, sound: str, first: int) -> None:
    from shotdex.evaluation.copy_queries.render import write_query

    sides = plans.source("footage").load()
    videos = sides["references"] | sides["unrelated"]

    def located(excerpt: Excerpt) -> Excerpt:
        name = excerpt.path.as_posix()
        return replace(excerpt, path=_path(job, name, videos[name]))

    for plan in _plans(plans.load(), picture, sound)[first : first + QUERIES_PER_JOB]:
        playable = replace(plan, parts=tuple(map(located, plan.parts)), other=located(plan.other))
        write_query(playable, job.output / f"{plan.name}.mp4")


@step(".json", name="copy_truth")
def list_copy_truth(job: Job, plans: Input, transformations: list[list[str]]) -> list[Query]:
    drawn = plans.load()
    return [
        Query(
            plan.name,
            picture if sound == SILENT else f"{picture}+{sound}",
            plan.duration,
            [Source(t.video.as_posix(), t.start, t.end)] if (t := plan.truth) else [],
        )
        for picture, sound in transformations
        for plan in _plans(drawn, picture, sound)
    ]


def _plans(drawn: list[dict[str, Any]], picture: str, sound: str) -> list[QueryPlan]:
    plans = []
    for row in (row for row in drawn if row["picture"] == picture):
        *parts, other = (
            Excerpt(Path(name), *span) for name, *span in [*row["parts"], row["other"]]
        )
        name = row["name"].removesuffix(SILENT) + sound
        changed = {"name": name, "sound": sound, "parts": tuple(parts), "other": other}
        plans.append(QueryPlan(**row | changed))
    return plans


def _path(job: Job, name: str, video: str) -> Path:
    if path := unchanged_path(job.library.catalogue.files_of(video)):
        return path
    raise MediaError(f"{name} has changed or gone since the run began")


def _chosen(key: str, names: list[str] | None, known: tuple[str, ...]) -> list[str]:
    """In TRECVID's order, each once."""
    wanted = {name.strip().casefold() for name in names or known}
    if unknown := wanted.difference(known):
        raise UserError(f"setting copies.{key}: {min(unknown)!r} is none of {', '.join(known)}")
    return [name for name in known if name in wanted]
