"""What forecasters draw: nested intervals at several levels, a rank histogram, and interval scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cp4gen._arrays import Floats
from cp4gen.evaluation.intervals import RAW
from cp4gen.plots import theme
from cp4gen.plots.bands import padded
from cp4gen.plots.marks import PERCENT, band, line, rule, titled
from cp4gen.plots.theme import Figure, Trace


def draw_levels(
    bounds: Floats,
    levels: Sequence[float],
    outcomes: Floats,
    places: Sequence[str],
    names: tuple[str, str, str],
    colour: str,
    joined: bool,
) -> Figure:
    """`bounds` is (levels, places, 2), from the lowest level. `names` are the title and the axes'.

    Places that follow one another, such as lead times, are `joined` into a fan.
    """
    x, seen = np.arange(len(places)), np.append(bounds, outcomes)
    ends = padded(
        np.append(seen[np.isfinite(seen)], [] if np.isfinite(seen).any() else [0]),
        0.06,
        np.nan_to_num(seen[0], posinf=0, neginf=0) + np.array([-1, 1]),
    )
    traces: list[Trace] = []
    for level, each in list(zip(levels, bounds, strict=True))[::-1]:
        (low, high), name, fill = (
            np.clip(each, *ends).T,
            f"{100 * level:g}%",
            theme.faded(colour, 0.16 + 0.13 * len(traces)),
        )
        notes = [f"{name}: {theme.number(a)} to {theme.number(b)}" for a, b in each]
        if joined and not np.isnan(low).any():
            traces.append(band(x, low, high, name) | {"fillcolor": fill})
        else:
            bars = {"type": "bar", "x": x, "base": low, "y": high - low, "width": 0.7, "name": name}
            traces.append(
                bars
                | {"marker": {"color": fill, "line": {"width": 0}}, "hovertext": notes, "hoverinfo": "text"}
            )
    if np.isfinite(outcomes).any():
        traces.append(
            line(x, outcomes, theme.INK, "outcome", hover="%{y:.4~g}")
            | {"mode": "markers", "marker": {"size": 7}}
        )
    step = -(-len(places) // 12)
    across = {"tickvals": x[::step], "ticktext": list(map(theme.escaped, places[::step])), "showgrid": False}
    figure = titled(traces, *names, across, {"range": ends.tolist()})
    figure["layout"]["barmode"] = "overlay"
    return figure


def draw_ranks(table: pd.DataFrame, output: str) -> Figure:
    """A table of `rank_histogram`."""
    bars = {"type": "bar", "x": table["rank"].to_numpy(), "y": table["share"].to_numpy(), "showlegend": False}
    bars |= {
        "marker": {"color": theme.faded(theme.CLUSTER_COLOURS[0], 0.7)},
        "hovertemplate": "%{y:.1%}<extra></extra>",
    }
    up = PERCENT | {"range": [0, 1.2 * max(table["share"].max(), 1.3 * table["expected"].max())]}
    figure = titled([bars], output, "outcome's rank, from the lowest", "", {"showgrid": False}, up)
    figure["layout"] |= {"bargap": 0.08, "margin": {"l": 44, "r": 8, "t": 26, "b": 44}}
    figure["layout"]["annotations"][0]["yshift"] = 2
    return rule(figure, "y", float(table["expected"].iloc[0]), "")


def draw_interval_scores(table: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """A table of `interval_table`, each score as a share of the raw ensemble's, in its two parts."""
    raw = table["output"].map(table[table["method"] == RAW].set_index("output")["interval_score"])
    places = np.arange(len(table)) + 0.6 * pd.factorize(table["output"])[0]
    parts = {"width": (table["width"], 0.85), "misses": (table["interval_score"] - table["width"], 0.35)}
    traces: list[Trace] = []
    for name, (part, opacity) in parts.items():
        fills = [theme.faded(colours.get(method, theme.MUTED), opacity) for method in table["method"]]
        bars = {"type": "bar", "orientation": "h", "x": (part / raw).to_numpy(), "y": places, "width": 0.8}
        traces.append(bars | {"name": name, "marker": {"color": fills}, "hovertemplate": "%{x:.2f}"})
    several = table["output"].nunique() > 1
    names = table["output"].astype(str) + ": " + table["method"] if several else table["method"]
    rows = {"tickvals": places, "ticktext": list(map(theme.escaped, names)), "autorange": "reversed"}
    figure = titled(traces, "Interval score", "over the raw ensemble's", "", {}, rows | {"showgrid": False})
    figure["layout"]["barmode"] = "stack"
    return rule(figure, "x", 1, "")
