"""What a lesson is made of."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from cp4gen._arrays import Floats
from cp4gen.calibration.predictor import scores_of
from cp4gen.calibration.ranks import conformal_threshold
from cp4gen.datasets.generators import generate
from cp4gen.evaluation.scored_split import ScoredSplit
from cp4gen.forecasts import Forecasts, outcomes_of
from cp4gen.geometry.pictures import picture_of
from cp4gen.methods import CP4Gen
from cp4gen.plots.panel import Panel
from cp4gen.plots.theme import Figure
from cp4gen.sets import Method


@dataclasses.dataclass(frozen=True)
class Setup:
    """Generated data and settings, split and scaled as the explorer does it, so that it can show them."""

    generator: str
    seed: int
    cases: int = 1000
    members: int = 30
    bias: float = 0.0
    spread: float = 1.0
    outliers: float = 0.0
    k: int = 3
    alpha: float = 0.1

    @cached_property
    def data(self) -> Forecasts:
        dials = {"bias": self.bias, "spread": self.spread, "outliers": self.outliers}
        return generate(self.generator, self.cases, self.members, self.seed, **dials)

    @cached_property
    def parts(self) -> tuple[Forecasts, ...]:
        """Tuning, calibration and test cases."""
        return self.data.split(0.2, 0.4, 0.4)

    @cached_property
    def scale(self) -> tuple[float, ...]:
        return tuple(self.parts[0].scale().tolist())

    @property
    def method(self) -> CP4Gen:
        return CP4Gen(self.k, scale=self.scale)

    def all_scores(self) -> Floats:
        """Every case's score: a population to draw calibration sets from."""
        return scores_of(self.method, self.data.ensembles, outcomes_of(self.data))

    def trial(self, method: Method) -> ScoredSplit:
        return ScoredSplit.of(method, *self.parts[1:])

    def panel(self, method: Method, title: str) -> Panel:
        """The first test case's set."""
        trial = self.trial(method)
        threshold = conformal_threshold(trial.calibration_scores, self.alpha)
        return Panel(picture_of(trial.nested[0], threshold, self.parts[2].ensembles[0]), method.name, title)


class Control(NamedTuple):
    """`name` is the argument of the lesson's `run`. Numbers make a slider and words make buttons."""

    name: str
    label: str
    options: Sequence[float] | Sequence[str]
    default: float | str


class Scene(NamedTuple):
    """A lesson at its controls' values. `facts` are the numbers behind the takeaway."""

    asking: Figure
    answered: Figure
    answer: str
    takeaway: str
    facts: Mapping[str, Any]
    setup: Setup
    case: int = 0


class Lesson(NamedTuple):
    """`run(seed, **controls)` makes the scene, whose answer is one of `guesses`."""

    title: str
    question: str
    story: str
    controls: Sequence[Control]
    prompt: str
    guesses: Sequence[str]
    run: Callable[..., Scene]
    formula: str
    code: str

    def scene(self, seed: int = 0, **values: float | str) -> Scene:
        return self.run(seed, **{control.name: control.default for control in self.controls} | values)
