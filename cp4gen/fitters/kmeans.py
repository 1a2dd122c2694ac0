"""K-means: each cluster's share, mean and sample covariance."""

import numpy as np

from cp4gen._arrays import Floats
from cp4gen._kernels.clustering import lloyd
from cp4gen._kernels.gaussians import cluster_moments
from cp4gen.fitters.seeding import Mixtures, Seeded


def fit_kmeans(seeded: Seeded, slots: int, floor: Floats) -> Mixtures:
    members, origin, counts, points, seeds = seeded
    labels = lloyd(points, counts, seeds, slots) if slots < members.shape[1] else np.empty((0, 0), np.int32)
    return Mixtures(*cluster_moments(members, origin, counts, labels, slots, floor))
