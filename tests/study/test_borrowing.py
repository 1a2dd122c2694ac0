import json

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import cp4gen
from cp4gen import Forecasts, InputError
from cp4gen.core.methods.borrowing import Borrowing
from cp4gen.core.methods.members import members_of
from cp4gen.core.methods.tuned import tuning_data_in
from cp4gen.study.tuning.candidates import CandidateBuilder, Settings
from cp4gen.study.tuning.library import MOST_VALUES, learn_library


def library_of(data, centred=False):
    return learn_library(members_of(data.ensembles), data.scale(), centred)


def test_lenders_have_nearly_the_case_s_own_hidden_input():
    old, new = cp4gen.generate("modes-2d", 400).split(0.75, 0.25)
    chosen = library_of(old).nearest(members_of(new.ensembles), 8)
    gaps = old.features.x.to_numpy()[chosen] - new.features.x.to_numpy()[:, None]
    assert np.abs(gaps).mean() < 0.07  # two cases at random differ by 2/3


@pytest.mark.parametrize("name", ["25-gaussians", "modes-2d", "modes-3d"])
def test_the_pieces_are_scikit_learn_s_mixture_of_the_pooled_members(name):
    old, new = cp4gen.generate(name, 204).split(200 / 204, 4 / 204)
    borrowing, d = Borrowing(library_of(old), 8), len(old.outputs)
    found = borrowing.fit(new.ensembles, 5 if d == 1 else 3, np.ones(d))
    for case, lent in enumerate(borrowing.lent(new.ensembles)):
        weights, centres, covariances, slots = (part[case] for part in found)
        mixture = GaussianMixture(
            len(weights),
            weights_init=weights / weights.sum(),
            means_init=centres,
            reg_covar=1e-3,
            random_state=0,
        )
        mixture.fit(np.vstack([new.ensembles[case], lent]))
        assert weights == pytest.approx(mixture.weights_, abs=0.03)
        assert centres == pytest.approx(mixture.means_, abs=0.03)
        assert covariances + 1e-3 * np.eye(d) == pytest.approx(mixture.covariances_, abs=0.01)
        assert np.mean(slots == mixture.predict(new.ensembles[case])) > 0.9


def test_centred_borrowing_follows_a_case_to_where_no_tuning_case_has_been():
    data = cp4gen.generate("arc", 100)
    borrowing = Borrowing(library_of(data, centred=True), 6)
    near, far = (borrowing.fit(data.ensembles[:5] + shift, 4, data.scale()) for shift in (0, 1000))
    assert far.centres - 1000 == pytest.approx(near.centres, abs=1e-3)


@pytest.mark.parametrize("cuts", [(), (20, 40, 60)])
def test_no_validation_case_borrows_from_itself_or_from_a_later_run(cuts):
    """Every case lies 100 beyond the last, so its one piece shows whom it borrowed from."""
    members = 100.0 * np.arange(60)[:, None] + np.random.default_rng(0).normal(size=(60, 5))
    builder = CandidateBuilder(Forecasts(members, members[:, 0]), cuts, (), None, False)
    centres = builder.build(Settings(1, borrowed=1))[1].centres[:, 0, 0]
    analogues = np.rint((2 * centres - members[builder.validation].mean(axis=1)) / 100)
    assert (analogues != builder.validation).all()
    assert not cuts or (builder.validation.min() == 20 and (analogues < builder.validation // 20 * 20).all())


@pytest.mark.parametrize("shape", [(3000, 8, 1), (1200, 30, 3), (100, 300, 32)])
def test_the_library_is_bounded(shape):
    library = library_of(Forecasts(np.random.default_rng(0).normal(size=shape)))
    assert len(library) <= 1000 and library.members.size <= MOST_VALUES


def test_a_saved_library_is_named_holds_no_outcome_and_is_checked(tmp_path):
    data, path = cp4gen.generate("arc", 120, 10), tmp_path / "saved.json"
    method = cp4gen.tune(data).method
    assert "the members of 120 tuning cases" in tuning_data_in(cp4gen.Even(method))
    assert not tuning_data_in(cp4gen.PCP())
    kept = method.borrowing.library.members + method.borrowing.library.origin
    assert np.sort(kept.ravel()) == pytest.approx(np.sort(data.ensembles.ravel()))
    cp4gen.SplitConformal(method).conformalize(cp4gen.generate("arc", 120, 10, seed=1)).save(path)
    for damage in (
        {"units": [1]},
        {"members": [[1, 2]]},
        {"projection": [[1]]},
        {"units": None},
        {"origin": [0]},
    ):
        document = json.loads(path.read_text())
        document["predictor"]["method"]["borrowing"]["library"] |= damage
        (tmp_path / "damaged.json").write_text(json.dumps(document))
        with pytest.raises(InputError, match="damaged"):
            cp4gen.load(tmp_path / "damaged.json")
