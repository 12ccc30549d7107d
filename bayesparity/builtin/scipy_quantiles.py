"""SciPy's own inverses, under this package's argument names, to be shown beside the truth."""

from scipy import special


def beta_quantile(p: float, a: float, b: float) -> float:
    return float(special.betaincinv(a, b, p))


def gamma_quantile(p: float, shape: float) -> float:
    return float(special.gammaincinv(shape, p))
