"""Simulated data for the samplers, by sampler."""

import numpy as np


def arguments(n_iter: int) -> dict[str, dict]:
    rng = np.random.default_rng(2024)
    group = np.repeat(np.arange(1.0, 6), [3, 5, 4, 6, 2])
    y = rng.normal(1.5 * group - 2, 1.2)
    x = rng.normal(size=24)
    success = (rng.normal(0.3 + x) > 0).astype(float)
    by_sampler = {
        "hierarchical": {"y": y, "group": group},
        "probit": {"x": x, "success": success},
        "mixture": {"y": y},
        "metropolis": {"x": x, "success": success},
    }
    return {name: args | {"n_iter": n_iter} for name, args in by_sampler.items()}
