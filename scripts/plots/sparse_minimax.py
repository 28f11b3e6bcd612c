"""The restricted MLE's error above the two-point lower bound, along σ and along n."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.drawing import (
    ESTIMATORS,
    GUIDE,
    SIGMA,
    draw_curve,
    draw_points,
    label_end,
    offset_tail,
    plain,
    sheet,
)

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

AXES = {
    "sigma": (SIGMA, r"$\sqrt{n}\;\times$ mean relative error", r"$\sigma^2$"),
    "n": ("observations $n$", "mean relative error", "$n^{-1/2}$"),
}

with sheet(snakemake) as drawn:
    panels = drawn.panels(len(drawn.experiments), height=0.45)
    for axes, experiment, axis, letter in zip(
        panels, drawn.experiments, drawn.attrs["axes"].split(), "ab", strict=False
    ):
        xlabel, ylabel, power = AXES[axis]
        axes.set(
            xscale="log",
            yscale="log",
            xlabel=xlabel,
            ylabel=ylabel,
            title=f"({letter}) {plain(experiment)}",
        )
        draw_points(
            axes,
            drawn.one("mle", experiment),
            **ESTIMATORS["mle"] | {"label": "restricted MLE"},
            markersize=3,
        )
        draw_curve(
            axes,
            drawn.one("bound", experiment),
            color="black",
            label="two-point lower bound",
        )
        guide = offset_tail(drawn.one("slope", experiment), 0.6)
        draw_curve(axes, guide, **GUIDE, label="predicted slope")
        label_end(axes, guide, power)
    drawn.figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
