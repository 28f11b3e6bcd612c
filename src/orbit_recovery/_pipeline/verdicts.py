"""The closing summary of a run."""

import csv
from collections import Counter
from pathlib import Path

_VERDICTS = ("holds", "inconclusive", "fails")


def summarize(path: str) -> str:
    """Counts of the verdicts for each figure, then every claim that does not hold."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        claims = list(csv.DictReader(file))
    counts = Counter((claim["figure"], claim["verdict"]) for claim in claims)
    figures = dict.fromkeys(claim["figure"] for claim in claims)
    width = max(map(len, [*figures, "figure"]))
    lines = [f"{'figure':<{width}}  {'  '.join(_VERDICTS)}"]
    for figure in figures:
        cells = (f"{counts[figure, verdict]:>{len(verdict)}}" for verdict in _VERDICTS)
        lines.append(f"{figure:<{width}}  {'  '.join(cells)}")
    doubtful = [claim for claim in claims if claim["verdict"] != "holds"]
    for claim in doubtful:
        found = "{measured} ({low} to {high})".format(**claim) if claim["measured"] else "nothing"
        lines.append(
            "{verdict}: {figure}: {claim}: predicted {predicted} ± {tolerance}, measured ".format(
                **claim
            )
            + found
        )
    lines.append(f"{len(claims) - len(doubtful)} of {len(claims)} claims hold; see {path}")
    return "\n".join(lines)
