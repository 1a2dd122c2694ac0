"""Nested sets, which a method makes, and prediction sets, which a threshold picks from them."""

from cp4gen.sets.ellipsoids import Ellipsoids, EllipsoidUnions
from cp4gen.sets.protocols import Method, NestedSets, PredictionSets, Volumes

__all__ = ["EllipsoidUnions", "Ellipsoids", "Method", "NestedSets", "PredictionSets", "Volumes"]
