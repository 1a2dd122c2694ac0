"""What size trades against: pieces, with the Pareto front; the target coverage; K and the nugget."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core.words import round_number
from cp4gen.study.evaluation.compare import ORACLE
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import ceiling_of, flags, log_axis
from cp4gen.viz.figures.marks import Chart, dots, heading, in_a_row, line, spanning
from cp4gen.viz.figures.theme import Figure, Trace

_SYMBOLS = "star", "circle", "pentagon", "square", "diamond", "triangle-up", "triangle-down", "x", "cross"
_MORE_SYMBOLS = "hexagon", "triangle-left", "hourglass", "bowtie", "triangle-right"
_UNBOUNDED = {"text": "Every set is the whole space", "xref": "x domain", "x": 0.5, "yref": "paper", "y": 0.5}
# Colours run from this many times smaller than PCP's sets to as many times larger.
_REACH = 2.5
_COLOURS = [[0, theme.method_colour("CP4Gen")], [0.5, "#f4f4f2"], [1, theme.method_colour("PCP")]]


def draw_tradeoffs(
    methods: pd.DataFrame, along_k: pd.DataFrame, by_target: pd.DataFrame, alpha: float, size: str
) -> Figure:
    """`methods` and `along_k` are rows of one `Comparison.table`, the second CP4Gen's at each `k`.

    `by_target` has each method's mean volume (columns) at each target coverage (index).
    """
    both = pd.concat([methods, along_k])
    front = both[both["on_front"]].sort_values("complexity")
    steps = line(front["complexity"], front["volume"], theme.faded(theme.MUTED, 0.35), "Pareto front", 7)
    traces = [steps | {"line": steps["line"] | {"shape": "hv"}, "legendrank": 2000}]
    volumes, notes = both["volume"].to_numpy(), []
    # Only a K is ever left off the axis, never a method.
    ceiling = max(ceiling_of(volumes), methods["volume"].where(np.isfinite).max())
    if len(along_k):
        colour = theme.method_colour(str(along_k.index[0]))
        far = along_k[(ceiling < along_k["volume"]) & (along_k["volume"] < np.inf)]
        ks, heights, places = far[["k", "volume", "complexity"]].to_numpy(float).T
        notes = flags(ks, heights, colour, np.log10(places))
        hover = "K = %{customdata}: %{y:.3~g}, %{x:.3~g} pieces<extra></extra>"
        each = dots(along_k["complexity"], along_k["volume"], colour, "CP4Gen at other K", hover, size=5)
        joined = {"mode": "lines+markers", "line": {"color": theme.faded(colour, 0.5), "width": 1}}
        traces.append(each | joined | {"customdata": along_k["k"].to_numpy(), "legendrank": 1500})
    symbols = zip(itertools.cycle(_SYMBOLS + _MORE_SYMBOLS), methods.iterrows())
    pairs = [_method(str(name), symbol, row, by_target[name]) for symbol, (name, row) in symbols]
    pieces = both["complexity"].dropna().to_numpy()
    ends = min(1, pieces.min(initial=1, where=pieces > 0)) / 1.2, pieces.max(initial=2) * 1.25
    unbounded = _UNBOUNDED | {"visible": not np.isfinite(both["volume"]).any()}
    left = Chart(
        traces + [point for point, _ in pairs],
        {"title": {"text": "pieces per set"}} | log_axis(*ends),
        _volume_axis(volumes[volumes <= ceiling], f"mean {size}", bool(notes)),
        [unbounded, heading("Smaller or simpler", "best at the lower left; bars are 95% intervals"), *notes],
    )
    right = Chart(
        [curve for _, curve in pairs],
        {"title": {"text": "target coverage"}, "tickformat": ".0%"},
        _volume_axis(by_target.to_numpy().ravel(), f"mean {size}"),
        [heading("The price of coverage", "the line marks the target in use")],
        [spanning("x", 1 - alpha, theme.MUTED)],
    )
    legend = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "tracegroupgap": 0}
    return in_a_row([left, right], 0.07, legend=legend, margin={"l": 60, "r": 12, "t": 28, "b": 42})


def _method(name: str, symbol: str, row: "pd.Series[Any]", curve: "pd.Series[Any]") -> list[Trace]:
    """Its point on the left and its curve on the right. The oracle has no pieces, so it is a line on both."""
    colour = theme.method_colour(name)
    label, told = theme.escaped(name), "%{y:.3~g} at %{x}"
    label += "" if row["reaches"] else f" (covers {row['coverage']:.0%})"
    if name == ORACLE:
        left = line([1e-3, 1e4], [row["volume"]] * 2, colour, label, 1.5, "dash")
        right = line(curve.index, curve, colour, label, 1.5, "dash", told)
    else:
        marker: dict[str, Any] = {
            "symbol": symbol,
            "color": colour,
            "opacity": 1 if row["reaches"] else 0.4,
            "line": {"width": 1, "color": theme.PAPER},
        }
        up, down = row["volume_high"] - row["volume"], row["volume"] - row["volume_low"]
        bar = {"array": [up], "arrayminus": [down], "color": colour, "thickness": 1.2, "width": 3}
        left = dots([row["complexity"]], [row["volume"]], colour, label, "%{y:.3~g}, %{x:.3~g} pieces")
        left |= {"marker": marker | {"size": 16 if symbol == "star" else 12}, "error_y": bar}
        right = line(curve.index, curve, colour, label, 1.6, hover=told)
        right |= {"mode": "lines+markers", "marker": marker | {"size": 7}}
    return [left | {"legendgroup": name}, right | {"legendgroup": name, "showlegend": False}]


def _volume_axis(volumes: np.ndarray, title: str, cut: bool = False) -> dict[str, Any]:
    """Logarithmic, unless that would hide sets of no volume or the volumes are all alike."""
    finite = volumes[np.isfinite(volumes)]
    if not finite.any():
        return {"title": {"text": title}, "range": [-1, 1], "tickvals": [0] if finite.size else []}
    if finite.min() <= 0 or finite.max() < 4 * finite.min():
        fixed = {"range": [0.8 * finite.min(), 1.4 * finite.max()]} if cut else {}
        return {"title": {"text": title}, "rangemode": "nonnegative"} | fixed
    return {"title": {"text": f"{title}, log axis"}} | log_axis(finite.min() / 1.25, finite.max() * 1.25)


def draw_landscape(ratios: pd.DataFrame, chosen: float, current: tuple[int, float], size: str) -> Figure:
    """`ratios` to PCP's volume, by nugget and K. Cells lie at their positions in it, which clicks report."""
    values, nuggets, ks = ratios.to_numpy(), ratios.index.tolist(), ratios.columns.to_numpy(int)
    names = [round_number(nugget) for nugget in nuggets]
    cells = {
        "type": "heatmap",
        "z": np.log(np.clip(values, 1 / _REACH, _REACH)).tolist(),
        "text": [[_ratio(value) for value in row] for row in values],
        "hovertext": [[f"K = {k}, nugget {name}" for k in ks] for name in names],
        "texttemplate": "%{text}",
        "textfont": {"size": 11, "color": "#1f2934"},
        "hovertemplate": "%{hovertext}: %{text} × PCP's<extra></extra>",
        "colorscale": _COLOURS,
        "zmin": -np.log(_REACH),
        "zmax": np.log(_REACH),
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    x, y = float(np.interp(current[0], ks, range(len(ks)))), nuggets.index(current[1])
    corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    marked = [f"<b>chosen: {name}</b>" if nuggets[i] == chosen else name for i, name in enumerate(names)]
    still = {"fixedrange": True, "showgrid": False, "ticks": ""}
    across = {"tickvals": list(range(len(ks))), "ticktext": ["K = 1", *map(str, ks[1:])], "tickangle": 0}
    up = {"tickvals": list(range(len(names))), "ticktext": marked, "title": {"text": "nugget"}}
    return theme.figure(
        [cells],
        xaxis=still | across,
        yaxis=still | up | {"automargin": True},
        annotations=[heading(f"Mean {size} over PCP's", "blue is smaller, orange larger")],
        shapes=[corners | {"type": "rect", "line": {"color": "#1f2934", "width": 2}}],
        dragmode=False,
        margin={"l": 56, "r": 12, "t": 26, "b": 22},
    )


def _ratio(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.2f}" if value < 10 else theme.number(value)
