import copy
import dataclasses
import json
import subprocess
import sys

import attrs
import numpy as np
import pytest
from scipy import stats

import cp4gen
from cp4gen import PCP, CP4Gen, Forecasts, InputError
from cp4gen.core.methods.shrinkage import Shrinkage
from cp4gen.core.methods.trust import Trust
from cp4gen.core.methods.tuned import Tuned
from cp4gen.study.evaluation.scored_split import ScoredSplit


def volume(method, data):
    nested = method.fit(data.ensembles)
    scores = nested.score(data.observations)
    return ScoredSplit(scores, scores, nested, len(data.outputs)).measure(0.1)["volume"]


@pytest.mark.parametrize(
    ("name", "flaws", "most"),
    [
        ("modes-3d", {}, 0.65),
        ("helix", {}, 0.5),
        ("modes-2d", {"bias": 1.5, "spread": 0.7}, 0.5),
        ("gaussian", {}, 1.05),
    ],
)
def test_tuned_sets_beat_the_published_ones_on_new_cases(name, flaws, most):
    tuning, new = cp4gen.generate(name, 2000, seed=7, **flaws).split(0.15, 0.85)
    published = min(volume(method, new) for method in (PCP(), *map(CP4Gen, (1, 2, 3, 4, 6, 9))))
    assert volume(cp4gen.tune(tuning).method, new) < most * published


def test_widths_follow_errors_that_grow_with_the_mean():
    random = np.random.default_rng(0)
    level = random.uniform(0, 10, 600)
    members = level[:, None] + 0.05 * random.normal(size=(600, 10))
    method = cp4gen.tune(Forecasts(members, level + np.exp(level / 5) * random.normal(size=600))).method
    low, high = method.fit(np.array([[2.0], [8.0]]) + members[0] - level[0]).factors[:, 0, 0, 0]
    assert high / low == pytest.approx(np.exp(6 / 5), rel=0.25)


def unequal(kind, n, seed):
    """Members whose spread runs over decades. The errors follow it in full, in part or not at all."""
    random = np.random.default_rng(seed)
    spread = np.exp(random.normal(0, 1.5, n))
    if kind == "dry":  # most cases have every member at 0, and nearly all of those the outcome too
        spread *= random.random(n) < 0.4
        values = np.maximum(random.normal(0.5, 1, (n, 21)), 0) * spread[:, None]
        return Forecasts(values[:, 1:], values[:, 0] + (random.random(n) < 0.04) * random.random(n))
    return Forecasts(spread[:, None] * random.normal(size=(n, 20)), spread**kind * random.normal(size=n))


@pytest.mark.parametrize("kind", [1, 0.5, 0, "dry"])
def test_narrow_and_wide_ensembles_are_covered_alike_however_far_the_spread_can_be_trusted(kind):
    found = []
    for seed in range(3):
        tuning, calibration, test = unequal(kind, 4400, seed).split(0.1, 0.4, 0.5)
        sets = cp4gen.SplitConformal(cp4gen.tune(tuning).method).conformalize(calibration).predict_set(test)
        covered = sets.contains(test)[test.ensembles.std(axis=1)[:, 0].argsort()]
        found.append([covered[:220].mean(), covered[-220:].mean()])
    assert np.mean(found, axis=0) == pytest.approx([0.9, 0.9], abs=0.08)


@pytest.mark.parametrize("tail", [np.inf, 2, 6])
def test_trust_gives_at_one_threshold_the_sets_of_a_threshold_for_each_case(tail):
    data = cp4gen.generate("modes-2d", 40)
    pieces = dataclasses.replace(CP4Gen(5).fit(data.ensembles), tail=tail)
    spreads = np.linspace(-1, 1, 40)
    evened = Trust(2, (-1, 1), (-1.5, 1.5), 0).evened(pieces, spreads)
    radii = 2 * np.exp(1.5 * spreads - 0.2 * pieces.offsets.min(axis=1) / 2)
    law = stats.multivariate_normal([0, 0]) if tail == np.inf else stats.multivariate_t([0, 0], df=tail)
    rises = law.logpdf([0, 0]) - law.logpdf(np.outer([2, *radii], [1, 0]))
    own = pieces.at(pieces.offsets.min(axis=1) + rises[1:])
    assert len(set(own.complexity())) > 2
    assert evened.at(rises[0]).volume() == pytest.approx(own.volume())


@pytest.mark.parametrize(
    "space", [{}, {"lower": 0}, {"transform": "sqrt"}, {"transform": "log1p", "lower": 0}]
)
def test_no_candidate_has_an_empty_set_at_the_lowest_score_there_is(space):
    """The model is too wet, so its correction would move the driest cases below the limit."""
    dry = unequal("dry", 150, 0)
    wet = dry.ensembles + np.random.default_rng(0).uniform(1, 1.2, dry.ensembles.shape)
    table = cp4gen.tune(Forecasts(wet, dry.observations), **space).table
    strange = np.concatenate([wet[:5] * size for size in (0, 1e-9, 1, 1e9)])
    assert set(table.bias) > {"none"}
    for method in table.method:
        nested = method.fit(strange)
        assert nested.score(np.zeros(20)).min() >= 0 and nested.at(0).complexity().all()


@pytest.mark.parametrize("recipe", [{"tuned_for": 0.1}, {"corrected": True}, {"method": "orca"}])
@pytest.mark.parametrize("transform", [None, "sqrt"])
def test_a_method_that_learned_is_not_calibrated_on_the_same_cases(recipe, transform):
    study = cp4gen.Study(unequal("dry", 300, 0), cp4gen.Recipe(transform=transform, **recipe))
    cp4gen.SplitConformal(study.method).conformalize(study.calibration)
    with pytest.raises(InputError, match="tuned the method"):
        cp4gen.SplitConformal(study.method).conformalize(study.data)


def test_coverage_after_tuning_follows_the_law_with_19_calibration_cases():
    """Each round tunes on fresh cases. The count covered of 50 is then beta-binomial."""
    covered = []
    for seed in range(40):
        data = cp4gen.generate("moons", 30 + 15 * 69, 6, seed, bias=1)
        method = cp4gen.tune(data[:30]).method
        for start in range(30, len(data), 69):
            old, new = slice(start, start + 19), slice(start + 19, start + 69)
            predictor = cp4gen.SplitConformal(method).conformalize(
                data.ensembles[old], data.observations[old]
            )
            covered.append(predictor.predict_set(data.ensembles[new]).contains(data.observations[new]).sum())
    edges = np.array([-1, 39, 42, 44, 46, 48, 50])
    expected = len(covered) * np.diff(stats.betabinom(50, 18, 2).cdf(edges))
    assert stats.chisquare(np.histogram(covered, edges + 0.5)[0], expected).pvalue > 0.01
    assert np.mean(covered) / 50 == pytest.approx(0.9, abs=0.01)


def test_the_table_keeps_its_columns_holds_every_family_and_starts_with_the_winner():
    data, shares = cp4gen.generate("arc", 150, 10), []
    result = cp4gen.tune(data, progress=shares.append)
    table = result.table
    assert table.method[0] == result.method and table.penalised_volume.is_monotonic_increasing
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1
    released = "family k scaled bias shrinkage mix residual pull tail volume complexity noise"
    assert {*released.split(), "penalised_volume", "method"} <= set(table)
    assert set(table.family) == {"plain", "PCP", "shrunk", "borrowed"}
    plain = table.query("family == 'plain' and bias == 'none'").iloc[0]
    same = CP4Gen(int(plain.k), nugget=plain.nugget, scale=data.scale())
    uneven = attrs.evolve(plain.method, trust=None)
    assert np.array_equal(*(m.fit(data.ensembles).score(data.observations) for m in (uneven, same)))
    pcp = attrs.evolve(table.query("family == 'PCP' and bias == 'none'").method.iloc[0], trust=None)
    assert volume(pcp, data) == pytest.approx(volume(PCP(data.scale()), data), rel=0.01)


def test_the_winner_s_family_has_every_k_and_survives_a_copy():
    data = cp4gen.generate("modes-2d", 120, 10)
    result = copy.deepcopy(cp4gen.tune(data))
    assert result.at(result.k) == result.method and result.method.k == result.k
    for k in (1, 7, 10):
        assert result.at(k).fit(data.ensembles[:5]).centres.shape == (5, k, 2)
        assert result.at(k).borrowing == result.method.borrowing


@pytest.mark.parametrize("where", ["outcome", "member"])
def test_one_wild_value_leaves_the_sets_as_they_were(where):
    tuning, new = cp4gen.read_sample("seattle_2d").split(0.3, 0.7)
    members, outcomes = tuning.ensembles.copy(), tuning.observations.copy()
    (outcomes if where == "outcome" else members[:, 4])[7, 0] = 1e20
    spoiled = cp4gen.tune(Forecasts(members, outcomes)).method
    clean = cp4gen.tune(Forecasts(tuning.ensembles, tuning.observations)).method
    assert volume(spoiled, new) == pytest.approx(volume(clean, new), rel=0.05)


def test_too_few_cases_to_beat_pcp_give_pcp():
    data = cp4gen.generate("modes-2d", 500)
    few = cp4gen.tune(data[:19])
    assert few.table.family.tolist() == ["PCP"]
    assert volume(few.method, data[20:]) == pytest.approx(
        volume(cp4gen.PCP(data[:19].scale()), data[20:]), rel=0.01
    )
    assert cp4gen.tune(data[:20]).k < 30 and cp4gen.tune(data[:19], max_pieces=4).k <= 4


def test_pieces_can_be_limited_and_ties_go_to_fewer():
    data = cp4gen.generate("25-gaussians", 300)
    assert cp4gen.tune(data).method.k >= 5
    assert cp4gen.tune(data, max_pieces=2).table.k.max() == 2
    assert cp4gen.tune(Forecasts(np.zeros((30, 9)), np.zeros(30))).method.k == 1


def test_tuning_is_repeatable_and_ignores_units():
    data = cp4gen.generate("arc", 150, 12, bias=2)
    method = cp4gen.tune(data).method
    assert cp4gen.tune(Forecasts(data.ensembles, data.observations)).method == method
    units = np.array([2.0**20, 2.0**-20])
    rescaled = Forecasts(data.ensembles * units, data.observations * units)
    assert volume(cp4gen.tune(rescaled).method, rescaled) == pytest.approx(volume(method, data), rel=0.01)


@pytest.mark.parametrize("shape", [(2, 5, 1), (3, 1, 2), (12, 2, 3), (40, 4, 8), (20, 150, 2)])
@pytest.mark.parametrize("kind", ["normal", "zeros", "mostly zeros", "huge", "collinear"])
def test_awkward_data_can_be_tuned(shape, kind):
    random = np.random.default_rng(0)
    values = random.normal(size=(shape[0], shape[1] + 1, shape[2]))
    values *= {"zeros": 0, "mostly zeros": values > 1, "huge": 1e30}.get(kind, 1)
    values = values[:, :, [0] * shape[2]] if kind == "collinear" else values
    data = Forecasts(values[:, 1:], values[:, 0])
    for alpha in (0.001, 0.9):
        result = cp4gen.tune(data, alpha)
        assert not result.table.penalised_volume.isna().any()
        scale = result.method.scale or data.scale()
        assert np.isfinite(
            attrs.evolve(result.method, scale=scale).fit(data.ensembles).score(values[:, 0])
        ).all()


def test_one_piece_has_the_documented_shape_and_a_student_t_score():
    members, y = np.random.default_rng(0).normal(size=(1, 9, 3)) * [3, 1, 0.2], np.ones((2, 3)) * [[1], [-2]]
    units, shared = np.array([2, 1, 0.5]), np.array([[2, 1, 0], [1, 2, 0], [0, 0, 1.0]])
    rule = Shrinkage(4, 0.25, 0.7, 0, 5, (1, 1, 1), shared, (0, 0, 0), (1, 1, 1), (0.5, 0, 0))
    nested = Tuned(1, units, shrinkage=rule).fit(members)
    own, widths = np.cov(members[0].T / units[:, None]), np.exp(members[0].mean(axis=0) * [0.5, 0, 0])
    shape = 0.7 * (8 * own + 4 * (0.75 * own + 0.25 * np.eye(3))) / 12 + shared * np.outer(widths, widths)
    shape *= np.outer(units, units)
    assert nested.shapes[0, 0] == pytest.approx(shape, abs=1e-4)
    logs = stats.multivariate_t(members[0].mean(axis=0), shape, df=5).logpdf(y)
    assert np.diff(nested.score_grid(y)[0]) == pytest.approx(-np.diff(logs), rel=1e-4)


def test_bad_requests_and_damaged_files_are_refused(tmp_path):
    data = cp4gen.generate("arc", 60, 8)
    for call in (
        lambda: cp4gen.tune(data[:1]),
        lambda: cp4gen.tune(Forecasts(data.ensembles)),
        lambda: cp4gen.tune(data.ensembles),
        lambda: cp4gen.tune(data, 1.5),
        lambda: cp4gen.tune(data, max_pieces=0),
        lambda: cp4gen.tune(data, using=[3]),
        lambda: cp4gen.tune(data, using="nowhere"),
        lambda: cp4gen.tune(data, time="never"),
        lambda: cp4gen.tune(data, time=3),
    ):
        with pytest.raises(InputError):
            call()
    table, path = cp4gen.tune(data).table, tmp_path / "saved.json"
    shrunk = table[table.family == "shrunk"].method.iloc[0]
    cp4gen.SplitConformal(shrunk).conformalize(cp4gen.generate("arc", 60, 8, seed=1)).save(path)
    damages = {
        "shrinkage": [{"typical": [1]}, {"strength": -1}, {"tail": "4"}, {"span": [0, 1]}],
        "trust": [{"radius": 0}, {"gains": [0]}, {"knots": [2, 1, 0]}, {"knots": [], "gains": []}],
    }
    for part, damage in ((name, each) for name in damages for each in damages[name]):
        document = json.loads(path.read_text())
        document["predictor"]["method"][part] |= damage
        (tmp_path / "damaged.json").write_text(json.dumps(document))
        with pytest.raises(InputError, match="damaged"):
            cp4gen.load(tmp_path / "damaged.json")


def test_tuning_loads_no_heavy_library():
    code = "import cp4gen, sys; cp4gen.tune(cp4gen.generate('arc', 30)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "cp4gen.study.tuning.search" in loaded.split() and not {"sklearn", "scipy.stats"} & set(
        loaded.split()
    )
