"""The distance loss."""

from cp4gen.core.sets.operations import capped_distance as capped_distance
