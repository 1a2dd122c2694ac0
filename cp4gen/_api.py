"""The names that `cp4gen` offers."""

from cp4gen.calibration.categories import ClassSets, class_sets
from cp4gen.calibration.conditional import ConditionalConformal, ConditionalPredictor
from cp4gen.calibration.cross import CrossConformal, CrossPredictor
from cp4gen.calibration.cross_sets import CrossSets
from cp4gen.calibration.events import WarningRule, control_warnings
from cp4gen.calibration.feature_map import FeatureMap
from cp4gen.calibration.losses import set_losses
from cp4gen.calibration.online import OnlineConformal, OnlinePredictor
from cp4gen.calibration.predictor import Guarantee, Predictor, load
from cp4gen.calibration.risk import RiskControl, control_risk
from cp4gen.calibration.risk_predictor import RiskPredictor
from cp4gen.calibration.split import SplitConformal, SplitPredictor
from cp4gen.datasets.forest import ForestSampler, forest_forecasts
from cp4gen.datasets.generators import generate
from cp4gen.datasets.samples import read_sample
from cp4gen.errors import CP4GenWarning, InputError
from cp4gen.evaluation import diagnostics
from cp4gen.evaluation.compare import Comparison, Ratio
from cp4gen.evaluation.sweep import sweep_k
from cp4gen.export.explorer import explorer
from cp4gen.export.latex import latex_table
from cp4gen.export.levels import levels_table
from cp4gen.export.writing import write_sets
from cp4gen.forecasts import Forecasts
from cp4gen.layouts import read, read_table
from cp4gen.methods import (
    CP2PCP,
    CPCP,
    DRCP,
    HDPCP,
    PCP,
    Bounded,
    Box,
    CP4Gen,
    FromScore,
    Mahalanobis,
    Transformed,
    correct_bias,
)
from cp4gen.methods.bias import BiasCorrected
from cp4gen.methods.even import Even
from cp4gen.plots.public import plot_sets, plot_sweep
from cp4gen.plots.viewer.page import Page
from cp4gen.sets import Ellipsoids, EllipsoidUnions, Method, NestedSets, PredictionSets, Volumes
from cp4gen.sets.boxes import Boxes, BoxSets
from cp4gen.sets.transforms import TransformedSets
from cp4gen.study.bench import compare
from cp4gen.study.cross import CrossExperiment
from cp4gen.study.drift import Drift
from cp4gen.study.outputs import against_ensemble
from cp4gen.study.recipe import Recipe
from cp4gen.study.study import Study
from cp4gen.study.through_time import Backtest
from cp4gen.tuning.nugget import choose_nugget
from cp4gen.tuning.search import Tuning, tune

__all__ = [
    "CP2PCP",
    "CPCP",
    "DRCP",
    "HDPCP",
    "PCP",
    "Backtest",
    "BiasCorrected",
    "Bounded",
    "Box",
    "BoxSets",
    "Boxes",
    "CP4Gen",
    "CP4GenWarning",
    "ClassSets",
    "Comparison",
    "ConditionalConformal",
    "ConditionalPredictor",
    "CrossConformal",
    "CrossExperiment",
    "CrossPredictor",
    "CrossSets",
    "Drift",
    "EllipsoidUnions",
    "Ellipsoids",
    "Even",
    "FeatureMap",
    "Forecasts",
    "ForestSampler",
    "FromScore",
    "Guarantee",
    "InputError",
    "Mahalanobis",
    "Method",
    "NestedSets",
    "OnlineConformal",
    "OnlinePredictor",
    "Page",
    "PredictionSets",
    "Predictor",
    "Ratio",
    "Recipe",
    "RiskControl",
    "RiskPredictor",
    "SplitConformal",
    "SplitPredictor",
    "Study",
    "Transformed",
    "TransformedSets",
    "Tuning",
    "Volumes",
    "WarningRule",
    "against_ensemble",
    "choose_nugget",
    "class_sets",
    "compare",
    "control_risk",
    "control_warnings",
    "correct_bias",
    "diagnostics",
    "explorer",
    "forest_forecasts",
    "generate",
    "latex_table",
    "levels_table",
    "load",
    "plot_sets",
    "plot_sweep",
    "read",
    "read_sample",
    "read_table",
    "set_losses",
    "sweep_k",
    "tune",
    "write_sets",
]
