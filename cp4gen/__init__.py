"""Conformal prediction sets for ensembles."""
