"""The results of "Classification as an IR task" (Chemnitz, 2009) beside a collection's own."""

from collections.abc import Mapping

from shotdex.evaluation.report.content import Table

Scores = Mapping[str, Mapping[str, float]]  # by run, then by measure

_MEASURES = {"assigned": "assigned", "precision": "correct rate", "recall": "recall", "AP": "MAP"}
# Field, expansion, limit, and the measures above, as printed for VideoCLEF 2009's test set.
_PUBLISHED = {
    "CUT1": ("asr", "no", "1", 27, 0.0741, 0.0101, 0.0067),
    "CUT2": ("asr", "yes", "none", 1996, 0.0310, 0.3065, 0.1010),
    "CUT3": ("asr", "yes", "1", 171, 0.1111, 0.0958, 0.0842),
    "CUT4": ("meta", "no", "1", 63, 0.6349, 0.2010, 0.2003),
    "CUT5": ("meta", "yes", "none", 1778, 0.0889, 0.7940, 0.4505),
    "CUT6": ("meta", "yes", "1", 194, 0.3763, 0.3668, 0.2867),
    "CUT7": ("meta", "yes", "2", 300, 0.3300, 0.4975, 0.3706),
    "CUT8": ("meta", "yes", "3", 354, 0.3051, 0.5427, 0.4006),
    "CUT9": ("meta", "yes", "auto", 389, 0.2853, 0.5578, 0.4073),
    "CUT10": ("both", "no", "1", 112, 0.5000, 0.2814, 0.2586),
    "CUT11": ("both", "yes", "none", 1885, 0.0838, 0.7940, 0.4389),
    "CUT12": ("both", "yes", "1", 196, 0.3622, 0.3568, 0.2531),
    "CUT13": ("both", "yes", "2", 328, 0.3018, 0.4975, 0.3704),
    "CUT14": ("both", "yes", "3", 393, 0.2723, 0.5379, 0.3813),
    "CUT15": ("both", "yes", "auto", 444, 0.2455, 0.5478, 0.3844),
}
# Each finding says that, by a measure, the first run of every pair beats the second.
_FINDINGS = (
    ("Metadata beats the transcript alone", "AP", ((4, 1), (5, 2), (6, 3))),
    (
        "With expansion, adding the transcript to metadata lowers MAP",
        "AP",
        ((5, 11), (6, 12), (7, 13), (8, 14), (9, 15)),
    ),
    ("Expansion raises recall", "recall", ((3, 1), (6, 4), (12, 10))),
    ("With metadata, expansion lowers the correct rate", "precision", ((4, 6), (10, 12))),
    ("No cut-off is best for browsing", "AP", ((2, 3), (5, 8), (5, 9), (11, 14), (11, 15))),
    ("A tight cut-off is best for labelling", "precision", ((3, 2), (6, 8), (8, 5), (12, 14))),
    ("The automatic cut-off beats a fixed one", "AP", ((9, 8), (15, 14))),
)


def published_scores() -> dict[str, dict[str, float]]:
    return {
        name: dict(zip(_MEASURES, map(float, row[3:]), strict=True))
        for name, row in _PUBLISHED.items()
    }


def paper_table(ours: Scores) -> Table:
    published = published_scores()
    columns = [f"{title}, {whose}" for title in _MEASURES.values() for whose in ("paper", "here")]
    rows = [
        [name, *row[:3], *(_cell(s[name][m], m) for m in _MEASURES for s in (published, ours))]
        for name, row in _PUBLISHED.items()
        if name in ours
    ]
    caption = (
        "The paper's figures are for about 200 Dutch television programmes with recognised speech "
        "and one label each. The correct rate is precision."
    )
    return Table(
        "Beside the paper", ["run", "field", "expansion", "limit", *columns], rows, caption
    )


def findings_table(ours: Scores) -> Table:
    rows = []
    for finding, measure, numbers in _FINDINGS:
        pairs = [(f"CUT{a}", f"CUT{b}") for a, b in numbers]
        if pairs := [(a, b) for a, b in pairs if a in ours and b in ours]:
            held = sum(ours[a][measure] > ours[b][measure] for a, b in pairs)
            verdict = "holds" if held == len(pairs) else "partly" if held else "does not hold"
            compared = ", ".join(f"{a} > {b}" for a, b in pairs)
            count = f"{held} of {len(pairs)}"
            rows.append([finding, verdict, count, f"{_MEASURES[measure]}: {compared}"])
    caption = "Every one of these comparisons is true of the paper's table."
    return Table("The paper's findings", ["finding", "here", "true", "comparisons"], rows, caption)


def _cell(value: float, measure: str) -> float:
    return round(value) if measure == "assigned" else value
