"""One output. Each is a shape in the (x, y) plane, blurred by noise and cut at the case's x."""

import numpy as np

from cp4gen._arrays import Floats
from cp4gen.datasets.mixture import Mixture


def s_curve(x: Floats) -> Mixture:
    t = np.linspace(-1.5 * np.pi, 1.5 * np.pi, 90)
    return _cut(x, np.sin(t), np.sign(t) * (np.cos(t) - 1), 0.08)


def spiral(x: Floats) -> Mixture:
    t = 3.5 * np.pi * np.sqrt(np.linspace(0.02, 1, 140))
    return _cut(x, t * np.cos(t) / 9, t * np.sin(t) / 9, 0.045)


def circles(x: Floats) -> Mixture:
    t = np.concatenate([np.arange(80) / 80, np.arange(40) / 40]) * 2 * np.pi
    radius = np.repeat([1, 0.5], [80, 40])
    return _cut(x, radius * np.cos(t), radius * np.sin(t), 0.045)


def moons(x: Floats) -> Mixture:
    t = np.linspace(0, np.pi, 40)
    across, up = np.cos(t) - 0.5, np.sin(t) - 0.25
    return _cut(x, np.concatenate([across, -across]) / 1.5, np.concatenate([up, -up]), 0.055)


def eight_gaussians(x: Floats) -> Mixture:
    t = np.arange(8) * np.pi / 4
    return _cut(x, 0.9 * np.cos(t), 0.9 * np.sin(t), 0.08)


def twenty_five_gaussians(x: Floats) -> Mixture:
    across, up = np.meshgrid(np.linspace(-0.9, 0.9, 5), np.linspace(-0.9, 0.9, 5))
    return _cut(x, across.ravel(), up.ravel(), 0.04)


def _cut(x: Floats, across: Floats, up: Floats, noise: float) -> Mixture:
    distances = ((x[:, None] - across) / noise) ** 2
    weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / 2)
    return Mixture(weights, up[:, None], np.array([[noise]]))
