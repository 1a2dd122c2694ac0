"""The dashboard's figures as Plotly figures, for a notebook or a paper."""

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from cp4gen.core.arrays import as_count, as_share
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, output_index
from cp4gen.core.geometry.pictures import picture_of
from cp4gen.core.methods.spec import OWN_COLOURS
from cp4gen.core.outputs import usual_outputs
from cp4gen.core.sets import PredictionSets
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.curves import Baseline, Curve, draw_curves
from cp4gen.viz.figures.maps import surroundings
from cp4gen.viz.figures.marks import LEGEND_BELOW
from cp4gen.viz.figures.panel import Panel, stack_captions
from cp4gen.viz.figures.sets import draw_sets
from cp4gen.viz.figures.sizes import set_in_words

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SWEPT = "k coverage coverage_low coverage_high volume median_volume complexity regions"


def plot_sets(
    sets: PredictionSets | Mapping[str, PredictionSets],
    forecasts: Forecasts,
    case: int = 0,
    outputs: Sequence[str] | None = None,
) -> "go.Figure":
    """One case's set with its members and outcome: as intervals, a region, a solid, a map, a fan or tracks.

    Parameters
    ----------
    sets : PredictionSets, or a dict of them by name
        From `predict_set` or `Study.sets`. Several stand side by side on shared axes.
    forecasts : Forecasts
        The cases that the sets were made for.
    case : int
        Counting from 0.
    outputs : sequence of str, optional
        One to three outputs on which to draw the set's projection. By default the dashboard's choice.

    Examples
    --------
    >>> import cp4gen
    >>> study = cp4gen.Study(cp4gen.generate("arc", 300))
    >>> figure = plot_sets({"CP4Gen": study.sets, "PCP": study.pcp.sets}, study.test, case=4)
    >>> figure.layout.annotations[0].text.split("<br>")[0]
    '<b>CP4Gen</b>'
    """
    named = sets if isinstance(sets, Mapping) else {getattr(sets, "_name", "") or "Prediction set": sets}
    if not isinstance(forecasts, Forecasts) or not named:
        raise InputError("Give sets, as predict_set returns, and the Forecasts that they were made for.")
    if (case := as_count(case, "The case", least=0)) >= len(forecasts):
        raise InputError(f"`case` is an index, so it runs from 0 to {len(forecasts) - 1}, not to {case}.")
    panels, spare = list[Panel](), itertools.cycle(OWN_COLOURS)
    for name, each in named.items():
        if not isinstance(each, PredictionSets) or len(each) != len(forecasts):
            raise InputError(
                f"{name}: give the sets that a threshold picks for these {len(forecasts):,} cases."
            )
        data = each.schema.align(forecasts[case]) if each.schema else forecasts[case]
        nested, members, outcome = each.nested[case], data.ensembles[0], data.observations
        if not panels:
            names = _shown(data, outputs)
        shown, threshold = [output_index(data, output) for output in names], each.thresholds[case]
        picture = picture_of(nested, threshold, members, None if outcome is None else outcome[0], shown)
        if panels and picture.transforms != panels[0].picture.transforms:
            raise InputError("Sets on different scales cannot share axes. Draw each in a figure of its own.")
        projection = ", projection" if len(shown) < len(data.outputs) else ""
        size = set_in_words(nested.at(threshold), picture, names)
        colours = (theme.method_colour(str(label)) for label in (each._name, name))
        taken = [theme.MUTED, *(panel.colour for panel in panels)]
        colour = next((found for found in colours if found not in taken), None) or next(spare)
        panels.append(Panel(picture, colour, f"<b>{theme.escaped(name)}</b>{projection}<br>{size}"))
    own = [forecasts.outputs.index(name) for name in names if name in forecasts.outputs]
    around = surroundings(forecasts, forecasts[case], own)
    figure = stack_captions(draw_sets(panels, names, around=around))
    return _on_paper(_with_key(figure), max(640, 70 + 330 * len(panels)), 480)


def plot_sweep(table: pd.DataFrame | Mapping[str, pd.DataFrame], alpha: float | None = None) -> "go.Figure":
    """Coverage, volume and complexity against K.

    Parameters
    ----------
    table : DataFrame, or a dict of them by name
        From `sweep_k` or `Study.sweep`. Where CP4Gen's sweep reaches K = M, that row is drawn as PCP's line.
    alpha : float, optional
        Needed only for a table that was read from a file without it.

    Examples
    --------
    >>> import cp4gen
    >>> figure = plot_sweep(cp4gen.Study(cp4gen.generate("arc", 300, 10)).sweep())
    >>> [trace.name for trace in figure.data if trace.showlegend]
    ['CP4Gen K-means', 'PCP']
    """
    tables = (
        table if isinstance(table, Mapping) else {getattr(table, "attrs", {}).get("name", "Sweep"): table}
    )
    if not tables or not all(
        isinstance(each, pd.DataFrame) and len(each) and set(_SWEPT.split()) <= set(each)
        for each in tables.values()
    ):
        raise InputError("Give a table that sweep_k returned, with its rows and all its columns.")
    first = next(iter(tables.values()))
    alphas = {
        each["alpha"].iloc[0] if "alpha" in each else each.attrs.get("alpha") for each in tables.values()
    }
    if alpha is None and (len(alphas) > 1 or None in alphas):
        raise InputError("The tables do not name one alpha. Give it as plot_sweep(table, alpha=0.1).")
    alpha = as_share(alphas.pop() if alpha is None else alpha, "alpha")
    curves, spare = list[Curve](), itertools.cycle(OWN_COLOURS)
    for name, each in tables.items():
        colour = theme.method_colour(each.attrs.get("name", str(name)))
        colour = next(spare) if colour in (theme.MUTED, *(curve.colour for curve in curves)) else colour
        rows: Any = each.sort_values("k").to_dict("records")
        curves.append(Curve(colour, theme.escaped(name), rows))
    baselines = [
        Baseline("PCP", "PCP", row) for row in curves[0].rows if row["k"] == first.attrs.get("pcp_at")
    ]
    most = int(max(curve.rows[-1]["k"] for curve in curves))
    size = theme.size_word(first.attrs.get("transforms", ()))
    figure = draw_curves(curves, baselines[:1], None, most, alpha, size)
    figure["layout"]["margin"] |= {"t": 64, "b": 60}
    for note in figure["layout"]["annotations"]:  # a narrow cell has no room for a hint beside its title
        note |= {"text": note["text"].replace("</b>  ", "</b><br>").replace("; ", ";<br>"), "align": "left"}
    return _on_paper(figure, None, 360)


def _shown(data: Forecasts, outputs: Sequence[str] | None) -> list[str]:
    if outputs is None:
        return [data.outputs[j] for j in usual_outputs(data.outputs, data.lead)]
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    if not 1 <= len(set(names)) == len(names) <= 3:
        raise InputError(f"Choose one to three different outputs from {', '.join(data.outputs)}.")
    return names


def _with_key(figure: theme.Figure) -> theme.Figure:
    """Away from the dashboard, the marks need a legend."""
    unseen = {"member", "outcome, covered", "outcome, missed"}
    for trace in figure["data"]:
        trace["showlegend"] = trace.get("name") in unseen and len(trace["x"]) > 0
        unseen -= {trace["name"]} if trace["showlegend"] else set()
    legend = LEGEND_BELOW | {"itemsizing": "constant"}
    figure["layout"] |= {"showlegend": True, "legend": legend}
    figure["layout"]["margin"] |= {"b": figure["layout"]["margin"].get("b", 42) + 30}
    return figure


def _on_paper(figure: theme.Figure, width: int | None, height: int) -> "go.Figure":
    """Without a width, a figure takes that of its cell or window."""
    import plotly.graph_objects as go

    return go.Figure(figure).update_layout(width=width, height=height, paper_bgcolor="white")
