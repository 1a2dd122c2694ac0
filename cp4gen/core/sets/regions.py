"""Regions from points."""

from cp4gen.core.sets.search import sampled_regions as sampled_regions
