"""The probability that one Beta variable exceeds another."""

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.stats.tails import Floats, flattened, logit_logs

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def beta_exceeds(a1: ArrayLike, b1: ArrayLike, a2: ArrayLike, b2: ArrayLike) -> Floats:
    """P(A > B) for independent A ~ Beta(a1, b1) and B ~ Beta(a2, b2), with relative precision when it is tiny."""
    shape, columns = flattened(a1, b1, a2, b2)
    return np.array([_integrate(*row) for row in zip(*columns, strict=True)]).reshape(shape)


def _integrate(a1: float, b1: float, a2: float, b2: float) -> float:
    """A's density times B's CDF, over the logit, where both are smooth and log-concave.

    Plain quadrature steps over a narrow posterior. Here the panels are finest where the product can bend: at each
    law's own centre, and at that of the pooled law, which is where it peaks when the two are far apart.
    """
    reach = 50 + 50 / min(a1, b1, a2, b2, 1)
    edges = []
    for a, b in np.maximum([(a1, b1), (a2, b2), (a1 + a2, b1 + b2)], 1):
        width = np.sqrt(1 / a + 1 / b)
        growing = 8 * 1.5 ** np.arange(np.log(reach / width) / np.log(1.5))
        offsets = width * np.concatenate([np.arange(8), growing])
        edges += [np.log(a / b) - offsets, np.log(a / b) + offsets]
    cuts = np.unique(np.concatenate(edges))
    half = np.diff(cuts)[:, None] / 2
    logit = (cuts[:-1, None] + half * (1 + _NODES)).ravel()
    log_product = logit_logs(a1, b1, logit)[0] + logit_logs(a2, b2, logit)[1]
    top = log_product.max()
    return min(float(np.exp(top + np.log(np.exp(log_product - top) @ (half * _WEIGHTS).ravel()))), 1.0)
