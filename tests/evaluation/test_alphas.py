import pytest

import cp4gen
from cp4gen.evaluation.alphas import measure_alphas
from cp4gen.evaluation.scored_split import ScoredSplit

ALPHAS = [i / 100 for i in range(1, 51)]
EXACT = "threshold", "coverage", "coverage_low", "coverage_high", "complexity", "empty"


def scored(method, data):
    return cp4gen.Study(data, cp4gen.Recipe(tuning=0, test=0.5)).fits.sampled(method, "test")


@pytest.mark.parametrize(
    "method", [cp4gen.CP4Gen(2), cp4gen.CP4Gen(9), cp4gen.CP4Gen(6, nugget=0.002), cp4gen.PCP()]
)
@pytest.mark.parametrize(("name", "cases"), [("moons", 200), ("arc", 600), ("helix", 400), ("modes-2d", 40)])
def test_every_figure_is_within_two_percent_of_its_measurement(name, cases, method):
    split = scored(method, cp4gen.generate(name, cases, 16, seed=5))
    for alpha, row in zip(ALPHAS, measure_alphas(split, ALPHAS), strict=True):
        measured = split.measure(alpha)
        assert list(row) == list(measured)
        for key in row.keys() - {"volume_error"}:
            assert row[key] == pytest.approx(measured[key], rel=1e-12 if key in EXACT else 0.02), (alpha, key)


def test_most_alphas_are_not_measured(monkeypatch):
    split = scored(cp4gen.PCP(), cp4gen.generate("modes-2d", 800, 16))
    measured, measure = [], ScoredSplit.measure
    monkeypatch.setattr(
        ScoredSplit, "measure", lambda self, alpha: measured.append(alpha) or measure(self, alpha)
    )
    measure_alphas(split, ALPHAS)
    assert 3 <= len(measured) <= 20


def test_too_few_cases_for_every_alpha():
    split = scored(cp4gen.PCP(), cp4gen.generate("arc", 8, 5))
    assert [row["volume"] for row in measure_alphas(split, ALPHAS[:9])] == [float("inf")] * 9
