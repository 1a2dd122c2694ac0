"""One case's set at every K, as frames that follow a slider in the browser."""

from collections.abc import Sequence

from cp4gen.plots import theme
from cp4gen.plots.curves import Curve, Level, against_k, heading, k_axis
from cp4gen.plots.panel import Panel, window
from cp4gen.plots.sets import draw_sets, narrowed
from cp4gen.plots.theme import Figure

_SET_WIDTH, _CHARTS = 0.58, [0.66, 1]


def draw_play(
    panels: Sequence[Panel],
    curve: Curve,
    level: Level,
    start: int,
    names: Sequence[str],
    units: Sequence[float] | None,
    size: str,
) -> Figure:
    """`panels` go with the curve's rows, and `start` is the position shown first."""
    ks = [int(row["k"]) for row in curve.rows]
    # The axes fit the two ends and the start, so that the wild sets between do not shrink the rest.
    ranges = window([panels[i].picture for i in (0, start, -1)])
    steps = []
    for panel, k, row in zip(panels, ks, curve.rows, strict=True):
        figure = narrowed(draw_sets([panel], names, units=units, ranges=ranges), _SET_WIDTH)
        layout, moving = figure["layout"], len(figure["data"])
        markers = []
        for s, key, title, rows in (
            ("8", "volume", f"Mean {size}", [0.6, 1]),
            ("9", "complexity", "Mean pieces", [0, 0.4]),
        ):
            traces, axis = against_k([curve], [level], key, None, k, ks[-1])
            figure["data"] += [trace | {"xaxis": f"x{s}", "yaxis": f"y{s}"} for trace in traces]
            markers.append(len(figure["data"]) - 1)
            layout[f"xaxis{s}"] = k_axis(ks[-1]) | {"domain": _CHARTS, "anchor": f"y{s}"}
            layout[f"yaxis{s}"] = axis | {"domain": rows, "anchor": f"x{s}"}
            versus = f"against {theme.number(level.row[key])} for {level.label}"
            layout["annotations"].append(
                heading(f"{title} {theme.number(row[key])}", versus, _CHARTS[0], rows[1])
            )
        steps.append((figure, [*range(moving), *markers]))
    figure = steps[start][0]
    figure["frames"] = [
        {
            "name": str(k),
            "traces": changing,
            "data": [step["data"][i] for i in changing],
            "layout": {"annotations": step["layout"]["annotations"]}
            | ({"yaxis": step["layout"]["yaxis"]} if len(names) == 1 else {})
            | ({"scene": {"annotations": step["layout"]["scene"]["annotations"]}} if len(names) == 3 else {}),
        }
        for k, (step, changing) in zip(ks, steps, strict=True)
    ]
    now = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}
    below = {"y": 0, "yanchor": "top", "bgcolor": theme.BAND, "bordercolor": theme.MUTED}
    slider = below | {
        "active": start,
        "x": 0.13,
        "len": 0.87,
        "pad": {"t": 56},
        "currentvalue": {"visible": False},
        "tickcolor": theme.MUTED,
        "bgcolor": theme.MUTED,
        "activebgcolor": theme.method_colour(curve.name),
        "transition": {"duration": 0},
        "steps": [{"label": str(k), "method": "animate", "args": [[str(k)], now]} for k in ks],
    }
    run = now | {"frame": {"duration": 450, "redraw": True}, "fromcurrent": True}
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, run]},
        {"label": "Stop", "method": "animate", "args": [[None], now]},
    ]
    menu = below | {"type": "buttons", "direction": "left", "x": 0, "xanchor": "left", "pad": {"t": 52}}
    menu |= {"showactive": False, "buttons": buttons, "bgcolor": "#eef1f4", "font": {"color": "#1f2934"}}
    figure["layout"] |= {
        "sliders": [slider],
        "updatemenus": [menu],
        "margin": {"l": 56, "r": 12, "t": 30, "b": 112},
    }
    return figure
