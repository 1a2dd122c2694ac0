"""Python that repeats what the dashboard shows."""

from collections.abc import Sequence

from cp4gen.forecasts import Forecasts
from cp4gen.methods import CP4Gen
from cp4gen.study.splitting import Splitting, given_test


def loading(code: str, log_scale: bool) -> str:
    """`code` makes `data`."""
    return f"import cp4gen\n\n{code}\n" + "data = data.log1p()\n" * log_scale


def splitting_of(splitting: Splitting, observed: Forecasts) -> str:
    how = [*map(repr, splitting.shares(observed))]
    how += [f"order={splitting.order!r}" if splitting.order else f"seed={splitting.seed}"]
    how += [f"groups={splitting.groups!r}"] * (splitting.groups is not None)
    if given_test(observed) is None:
        return f"tuning, calibration, test = data.observed().split({', '.join(how)})\n"
    return (
        "observed = data.observed()\n"
        "marked = (observed.labels['split'] == 'test').to_numpy()\n"
        f"tuning, calibration = observed[~marked].split({', '.join(how)})\n"
        "test = observed[marked]\n"
    )


def plain_method(method: CP4Gen) -> str:
    return f"cp4gen.CP4Gen(k={method.k}, {_settings(method)})"


def pcp_beside(method: CP4Gen) -> str:
    return "cp4gen.PCP()" if method.scale is None else "cp4gen.PCP(scale=tuning.scale())"


def tuned_method(alpha: float) -> str:
    return f"cp4gen.tune(tuning, alpha={alpha}).method"


def calibrating(method: str, alpha: float, measured: int, test: int) -> str:
    """`measured` of the `test` cases, evenly spaced, give the mean volume and complexity."""
    thinned = f"sets = sets[[i * {test} // {measured} for i in range({measured})]]  # as many as on screen\n"
    return (
        f"method = {method}\n"
        f"predictor = cp4gen.SplitConformal(method, alpha={alpha}).conformalize(calibration)\n"
        "sets = predictor.predict_set(test)\n"
        "print('coverage', sets.contains(test.observations).mean())\n"
        f"{thinned * (measured < test)}"
        "print('mean volume', sets.rough_volume().values.mean())  # volume() is finer, case by case\n"
        "print('mean pieces', sets.complexity().mean())\n"
    )


def sweeping(method: CP4Gen, ks: Sequence[int], alpha: float, thinned: bool) -> str:
    listed = f"range(1, {len(ks) + 1})" if ks[-1] == len(ks) else repr(list(ks))
    remark = "# This averages over every test case, so volumes differ a little from the screen's.\n" * thinned
    given = f"calibration, test, {listed}, alpha={alpha}, {_settings(method)}"
    return f"{remark}sweep = cp4gen.sweep_k(\n    {given}\n)\n"


def predicting(cases: str, log_scale: bool) -> str:
    """`cases` is an expression for the `Forecasts` to predict."""
    bounds = "np.expm1(new_sets.bounds()).clip(0)" if log_scale else "new_sets.bounds()"
    return f"new_sets = predictor.predict_set({cases})\nbounds = {bounds}  # (cases, outputs, 2)\n"


def script(*paragraphs: str) -> str:
    """The paragraphs in order, with NumPy imported if one uses it."""
    text = "\n".join(paragraphs)
    return "import numpy as np\n\n" * ("= np.expm1(" in text or "[np.isnan(" in text) + text


def _settings(method: CP4Gen) -> str:
    return f"fitter={method.fitter!r}, nugget={method.nugget!r}" + ", scale=tuning.scale()" * bool(
        method.scale
    )
