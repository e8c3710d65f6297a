from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter


def draw(file: Path, lines: Mapping[str, Mapping[int, tuple[float, float]]]) -> None:
    """`lines` gives each system's median and 95th percentile at each size, in milliseconds."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (name, points), colour in zip(lines.items(), ("#b4531a", "#4a6785"), strict=False):
        sizes, (medians, tails) = list(points), zip(*points.values(), strict=True)
        axes.plot(sizes, medians, "o-", color=colour, label=f"{name}: median, shaded to p95")
        axes.fill_between(sizes, medians, tails, color=colour, alpha=0.15, linewidth=0)
        for size, median in zip(sizes, medians, strict=True):
            is_slowest = median == max(line[size][0] for line in lines.values())
            offset = (0, 8 if is_slowest else -14)
            axes.annotate(f"{median:.0f}", (size, median), offset, textcoords="offset points", ha="center")
    axes.set(xscale="log", yscale="log", xlabel="Memories in scope", ylabel="Milliseconds for one recall")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_formatter(NullFormatter())
    axes.margins(y=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(file, dpi=130)
