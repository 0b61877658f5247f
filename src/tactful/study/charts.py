"""Charts, as images for a page."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tactful.metrics import Floats, calibration_bins, threshold_figures
from tactful.study.page import Html, tag
from tactful.terminal import printable

_BLUE, _ORANGE, _GREY = "#2563a8", "#d9730d", "#9aa3ad"
_LONGEST_NAME, _MOST_POINTS = 48, 400
_STYLE: Any = {
    "svg.fonttype": "none",  # The browser draws the text, in any script.
    "svg.hashsalt": "tactful",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def _chart[**P](draw: Callable[P, Any]) -> Callable[P, Html]:
    @wraps(draw)
    def image(*arguments: P.args, **options: P.kwargs) -> Html:
        svg = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            axes = draw(*arguments, **options)
            axes.figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
        return tag("img", src=source, alt=axes.get_title())

    return image


def _axes(title: str, size: tuple[float, float] = (3.1, 3.1), **settings: Any) -> Any:
    return Figure(size).add_subplot(title=printable(title), **settings)


def _rows(title: str, names: Sequence[str], label: str) -> Any:
    axes = _axes(title, (5.5, 0.5 + 0.27 * len(names)), xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.set_yticks(range(len(names)), _short(names))
    axes.grid(axis="x", color="#e4e8ed")
    axes.set_axisbelow(True)
    return axes


def _short(names: Sequence[str]) -> list[str]:
    shown = map(printable, names)
    return [name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…" for name in shown]


@_chart
def confusion(labels: Sequence[str], matrix: Sequence[Sequence[int]]) -> Any:
    side, counts = max(3.1, 0.45 * len(labels)), np.array(matrix)
    axes = _axes("Confusion matrix", (side, side), xlabel="Predicted", ylabel="True")
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(range(len(labels)), range(len(labels)), shares, cmap="Blues", vmin=0, vmax=1)
    axes.invert_yaxis()
    axes.set_xticks(range(len(labels)), _short(labels), rotation=90 * (len(labels) > 3))
    axes.set_yticks(range(len(labels)), _short(labels))
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{counts[row, column]:,}", ha="center", va="center", color=colour)
    return axes


@_chart
def precision_recall(is_positive: NDArray[np.bool_], scores: Floats, is_flagged: NDArray[np.bool_]) -> Any:
    axes = _axes("Precision and recall", xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    figures = threshold_figures(is_positive, scores)
    points = np.unique(np.linspace(0, len(figures["recall"]) - 1, _MOST_POINTS).astype(int))
    axes.plot(figures["recall"][points], figures["precision"][points], color=_BLUE)
    axes.axhline(is_positive.mean(), color=_GREY, linestyle=":", label="Chance")
    hits = (is_positive & is_flagged).sum()
    verdicts = hits / max(int(is_positive.sum()), 1), hits / max(int(is_flagged.sum()), 1)
    axes.plot(*verdicts, "o", color=_ORANGE, label="The verdicts")
    axes.legend(loc="best", frameon=False)
    return axes


@_chart
def calibration(is_positive: NDArray[np.bool_], scores: Floats) -> Any:
    axes = _axes(
        "Calibration", xlabel="Mean score", ylabel="Share offensive", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02)
    )
    rows, said, true = calibration_bins(is_positive, scores)
    axes.plot((0, 1), (0, 1), color=_GREY, linestyle=":")
    axes.plot(said, true, color=_BLUE, linewidth=1)
    axes.scatter(said, true, s=8 + 120 * rows / rows.max(), color=_BLUE)
    return axes


@_chart
def shares(title: str, counts: Mapping[str, int]) -> Any:
    axes, total = _rows(title, list(counts), "Percent"), sum(counts.values())
    bars = axes.barh(range(len(counts)), [100 * count / total for count in counts.values()], color=_BLUE)
    axes.bar_label(bars, [f"{count:,}" for count in counts.values()], padding=3)
    return axes


@_chart
def intervals(
    title: str, names: Sequence[str], values: Sequence[float], bounds: Sequence[Sequence[float]]
) -> Any:
    axes = _rows(title, names, "Macro-F1, with its 95% interval")
    axes.hlines(range(len(names)), *100 * np.array(bounds).T, color=_BLUE)
    axes.plot(100 * np.array(values), range(len(names)), "o", color=_BLUE)
    return axes


@_chart
def beside_paper(
    title: str,
    names: Sequence[str],
    ours: Sequence[float],
    paper: Sequence[float],
    parts: Sequence[Sequence[float]],
) -> Any:
    """`parts` are, for each row, the figures that ours is the mean of."""
    axes, rows = _rows(title, names, "Macro-F1"), range(len(names))
    if spread := [(100 * value, row) for row in rows for value in parts[row]]:
        axes.plot(*zip(*spread, strict=True), "|", color=_GREY, label="Each version of the text")
    axes.plot(100 * np.array(paper), rows, "D", color=_ORANGE, fillstyle="none", label="Paper")
    axes.plot(100 * np.array(ours), rows, "o", color=_BLUE, label="tactful")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return axes
