"""The names that `cp4gen` offers."""

from cp4gen.calibration.categories import class_sets
from cp4gen.calibration.conditional import ConditionalConformal
from cp4gen.calibration.cross import CrossConformal
from cp4gen.calibration.events import control_warnings
from cp4gen.calibration.feature_map import FeatureMap
from cp4gen.calibration.losses import set_losses
from cp4gen.calibration.predictor import load
from cp4gen.calibration.risk import control_risk
from cp4gen.calibration.split import SplitConformal
from cp4gen.datasets.forest import ForestSampler, forest_forecasts
from cp4gen.datasets.generators import generate
from cp4gen.datasets.samples import read_sample
from cp4gen.errors import CP4GenWarning, InputError
from cp4gen.evaluation import diagnostics
from cp4gen.evaluation.sweep import sweep_k
from cp4gen.export.explorer import explorer
from cp4gen.export.writing import write_sets
from cp4gen.forecasts import Forecasts
from cp4gen.formats import read, read_table
from cp4gen.methods import CP2PCP, HDPCP, PCP, Bounded, Box, CP4Gen, Mahalanobis, Transformed, correct_bias
from cp4gen.study.recipe import Recipe
from cp4gen.study.study import Study
from cp4gen.tuning.nugget import choose_nugget
from cp4gen.tuning.search import tune

__all__ = [
    "CP2PCP",
    "HDPCP",
    "PCP",
    "Bounded",
    "Box",
    "CP4Gen",
    "CP4GenWarning",
    "ConditionalConformal",
    "CrossConformal",
    "FeatureMap",
    "Forecasts",
    "ForestSampler",
    "InputError",
    "Mahalanobis",
    "Recipe",
    "SplitConformal",
    "Study",
    "Transformed",
    "choose_nugget",
    "class_sets",
    "control_risk",
    "control_warnings",
    "correct_bias",
    "diagnostics",
    "explorer",
    "forest_forecasts",
    "generate",
    "load",
    "read",
    "read_sample",
    "read_table",
    "set_losses",
    "sweep_k",
    "tune",
    "write_sets",
]
