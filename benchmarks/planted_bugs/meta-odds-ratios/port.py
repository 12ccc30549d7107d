"""Random-effects meta-analysis of odds ratios."""

import math
from collections import namedtuple

from scipy import stats

Pooled = namedtuple("Pooled", "effect variance between q")


def log_odds_ratio(row):
    table = [row.events_t, row.n_t - row.events_t, row.events_c, row.n_c - row.events_c]
    if any(cell == 0 for cell in table):
        table = [cell + 0.5 for cell in table]
    a, b, c, d = table
    return math.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d


def weighted_mean(studies, extra):
    total = sum(1 / (var + extra) for _, var in studies)
    return sum(est / (var + extra) for est, var in studies) / total, total


def pool(studies):
    common, total = weighted_mean(studies, 0.0)
    q = sum((est - common) ** 2 / var for est, var in studies)
    scaling = total - sum(var**-2 for _, var in studies) / total
    between = max(0.0, (q - (len(studies) - 1)) / scaling)
    effect, precision = weighted_mean(studies, between)
    return Pooled(effect, 1 / precision, between, q)


def pool_trials(trials, level=0.95):
    studies = [log_odds_ratio(row) for row in trials.itertuples()]
    count = len(studies)
    overall = pool(studies)
    quantile = stats.t.ppf((1 + level) / 2, count - 2)
    reach = quantile * math.sqrt(overall.between + overall.variance)

    shrunk, left_out = [], []
    for i, (est, var) in enumerate(studies):
        trust = overall.between / (overall.between + var)
        shrunk.append(overall.effect + trust * (est - overall.effect))
        left_out.append(pool(studies[:i] + studies[i + 1 :]).effect)

    return {
        "odds_ratio": math.exp(overall.effect),
        "tau2": overall.between,
        "p_heterogeneity": stats.chi2.sf(overall.q, count - 1),
        "prediction": [math.exp(overall.effect - reach), math.exp(overall.effect + reach)],
        "study_effects": shrunk,
        "without": left_out,
    }
