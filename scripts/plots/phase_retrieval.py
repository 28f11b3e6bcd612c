"""Each solver's success and work against the sparsity."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.drawing import (
    BLUE,
    GREY,
    GUIDE,
    ORANGE,
    draw_curve,
    sheet,
)

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

SOLVERS = {
    "combinatorial": {"label": "combinatorial", "color": BLUE, "marker": "o"},
    "rrr": {"label": "RRR", "color": ORANGE, "marker": "s"},
}

with sheet(snakemake) as drawn:
    success, work = drawn.panels(2, height=0.44, sharex=True)
    success.set(xlabel="support size $s$", ylabel="share of signals")
    success.set_title(f"(a) recovery from the autocorrelation, $p$ = {drawn.attrs['p']}")
    work.set(
        yscale="log",
        xlabel="support size $s$",
        ylabel="trial signals transformed",
        title="(b) work",
    )
    label = "determined locally by the second moment"
    draw_curve(success, drawn.one("determined"), color=GREY, marker="v", markersize=3, label=label)
    for solver, style in SOLVERS.items():
        draw_curve(success, drawn.one(f"success {solver}"), **style, markersize=3)
        draw_curve(work, drawn.one(f"work {solver}"), **style | {"label": None}, markersize=3)
    work.axhline(drawn.attrs["max_work"], **GUIDE, label="budget")
    drawn.figure.legend(loc="outside lower center", ncols=4)
