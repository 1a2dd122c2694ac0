"""The generators' true distributions, given an input x from about −1 to 1.

With one output, a shape in the (x, y) plane is blurred by noise and cut at the case's x. With two or three,
x turns, stretches and reweights the shape.
"""

from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.io.datasets.mixture import Mixture


class Shape(NamedTuple):
    """Equally likely points of the plane, and the standard deviation of the blur."""

    across: Floats
    up: Floats
    noise: float

    def inputs(self, random: np.random.Generator, n: int) -> Floats:
        return np.asarray(self.noise * random.standard_normal(n) + random.choice(self.across, n))

    def truth(self, x: Floats) -> Mixture:
        distances = ((x[:, None] - self.across) / self.noise) ** 2
        weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / 2)
        return Mixture(weights, self.up[:, None], np.array([[self.noise]]))


def s_curve() -> Shape:
    t = np.linspace(-1.5 * np.pi, 1.5 * np.pi, 90)
    return Shape(np.sin(t), np.sign(t) * (np.cos(t) - 1), 0.08)


def spiral() -> Shape:
    t = 3.5 * np.pi * np.sqrt(np.linspace(0.02, 1, 140))
    return Shape(t * np.cos(t) / 9, t * np.sin(t) / 9, 0.045)


def circles() -> Shape:
    t = np.concatenate([np.arange(80) / 80, np.arange(40) / 40]) * 2 * np.pi
    radius = np.repeat([1, 0.5], [80, 40])
    return Shape(radius * np.cos(t), radius * np.sin(t), 0.045)


def moons() -> Shape:
    t = np.linspace(0, np.pi, 40)
    across, up = np.cos(t) - 0.5, np.sin(t) - 0.25
    return Shape(np.concatenate([across, -across]) / 1.5, np.concatenate([up, -up]), 0.055)


def eight_gaussians() -> Shape:
    t = np.arange(8) * np.pi / 4
    return Shape(0.9 * np.cos(t), 0.9 * np.sin(t), 0.08)


def twenty_five_gaussians() -> Shape:
    across, up = np.meshgrid(np.linspace(-0.9, 0.9, 5), np.linspace(-0.9, 0.9, 5))
    # Sheared, or x would say nothing about y.
    return Shape(across.ravel(), (up + 0.25 * across).ravel(), 0.05)


def modes_2d(x: Floats) -> Mixture:
    angles = 0.8 * x[:, None] + np.array([0.5, 2.6, 4.7])
    means = 2.1 * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    roots = _turned(angles + np.array([1.6, 0.9, 2.0]), 2) * np.array([0.62, 0.11])
    return Mixture(1 + 0.15 * x[:, None] * np.array([1, 0, -1]), means, roots)


def crossing(x: Floats) -> Mixture:
    roots = _turned(0.5 * x[:, None] + np.array([0.5, 2.0]), 2) * np.array([1.5, 0.16])
    return Mixture(np.ones((len(x), 2)), np.array([[0.5, 0], [-0.3, 0.4]]), roots)


def arc(x: Floats) -> Mixture:
    angles = np.pi / 2 + x[:, None] + np.linspace(-1, 1, 48) * (1.5 + 0.4 * x[:, None])
    means = 2 * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return Mixture(np.ones(angles.shape), means, 0.11 * np.eye(2))


def gaussian(x: Floats) -> Mixture:
    roots = _turned(0.8 + 0.7 * x[:, None], 2) * np.array([1, 0.4]) * (1 + 0.3 * x[:, None, None, None])
    return Mixture(np.ones((len(x), 1)), np.stack([x, x * x], axis=-1)[:, None], roots)


def modes_3d(x: Floats) -> Mixture:
    angles = 0.8 * x[:, None] + np.array([0.5, 2.6, 4.7])
    heights = np.broadcast_to([-1.1, 0.1, 1.1], angles.shape)
    means = np.stack([2 * np.cos(angles), 2 * np.sin(angles), heights], axis=-1)
    roots = _turned(angles + 1.4, 3) @ np.array([[0.55, 0, 0], [0, 0.17, 0], [0.25, 0, 0.17]])
    return Mixture(1 + 0.15 * x[:, None] * np.array([1, 0, -1]), means, roots)


def helix(x: Floats) -> Mixture:
    t = np.linspace(-1, 1, 72)
    angles = 1.25 * np.pi * t + 1.5 * x[:, None]
    means = np.stack([1.5 * np.cos(angles), 1.5 * np.sin(angles), t * (1.8 + 0.5 * x[:, None])], axis=-1)
    return Mixture(np.ones(angles.shape), means, 0.13 * np.eye(3))


def _turned(angles: Floats, d: int) -> Floats:
    """Rotations in the plane of the first two outputs."""
    turns = np.tile(np.eye(d), (*angles.shape, 1, 1))
    turns[..., 0, 0] = turns[..., 1, 1] = np.cos(angles)
    turns[..., 1, 0], turns[..., 0, 1] = np.sin(angles), -np.sin(angles)
    return turns
