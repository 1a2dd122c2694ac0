"""Nested sets, which a method makes, and prediction sets, which a threshold picks from them."""

from cp4gen.core.sets.ellipsoids import Ellipsoids, EllipsoidUnions
from cp4gen.core.sets.protocols import Method, NestedSets, Volumes
from cp4gen.core.sets.thresholded import PredictionSets

__all__ = ["EllipsoidUnions", "Ellipsoids", "Method", "NestedSets", "PredictionSets", "Volumes"]
