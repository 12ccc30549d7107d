"""What the column headings of printed summaries mean, and plain spellings of parameters' names."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from bayesparity.tables import intervals
from bayesparity.tables.intervals import Interval, Stated, unbracketed

_MEANS = {"mean", "muvect", "postmean", "posteriormean", "estimate", "est", "coef", "average", "avg", "eap"}
_MEANS |= {"rata", "ratarata", "rerata", "media", "moyenne", "mittelwert"}
_SDS = {"sd", "sdvect", "std", "stdev", "stddev", "stddeviation", "standarddeviation", "postsd", "posteriorsd"}
_SDS |= {"esterror", "posteriorstandarddeviation", "standardeviasi", "simpanganbaku"}
_STANDARD_ERRORS = {"stderror", "stderr", "standarderror", "se"}
_QUANTILES = {"median": "50", "posteriormedian": "50", "1stqu": "25", "3rdqu": "75", "1q": "25", "3q": "75"}
_TEST = r"[tzp](value|stat)?|pr?\(?[<>]\|?\w+\|?\)?"
_NOT_COMPARED = re.compile(
    r"(naive|timeseries|mc|mcmc|batch|num|montecarlo)(se|err|error)|semean|mcse(mean|sd|median|q\d+)?|r̂|rhat4?|psrf"
    r"|(n|ss)eff(/s)?|effsamp|effective(sample)?size|(bulk|tail)?ess(bulk|tail|mean|sd)?(/s)?|count|n|start|sample"
    r"|samplesize|(ess|mcse)\w*….?|pmcmc|overlap0|f|pd|kld|mc%ofsd|ac\d+|releff|mad(sd)?|min|max|range|mode|true(value)?|truth|mle|ols|"
    + _TEST
)
_QUARTILES = {"iqr", "interquartilerange", "q1q3", "q1,q3", "q1;q3", "q1–q3"}
_LABELS = {"", "parameter", "parameters", "param", "par", "node", "variable", "variables", "var", "name", "term"}
_LABELS |= {"coefficient", "quantity", "predictor", "effect", "variabel"}
_PERCENT = re.compile(
    r"(?:q|p|eti|quantile|percentile)?[ _]?(\d+(?:[.,]\d+)?) ?(?:%|th)(?: ?(?:quantile|percentile|pct))?"
    r"|val(\d+(?:[.,]\d+)?)pc|[qp]_?([1-9]\d?(?:[.,]\d+)?|0[.,]\d+)|x(\d+(?:\.\d+)?)\."
)
_PROBABILITY = re.compile(r"\[?(0[.,]\d+)(?: ?quant|\])?")
_LIMIT = r"[qp]?(\d+(?:[.,]\d+)?) ?(?:%|th)?"
_PAIR_OF_PERCENTS = re.compile(rf"{_LIMIT} ?(?:[-–—,;]|to) ?{_LIMIT}( \w+iles?)?")
_PAIR_OF_PROBABILITIES = re.compile(r"\[(0\.\d+) +(0\.\d+)\]")
_PIECE = re.compile(r"[\[(][^\[\]()]*[\])]|±?[^\[(±]+|.")
_LONGEST_PHRASE = 5


class Meaning(NamedTuple):
    statistics: tuple[str, ...] = ()
    """Each "mean", "sd" or a percentage such as "2.5%". Empty for what is not compared, such as Rhat or HPD limits."""
    paired: bool = False
    """Whether a cell holds two limits."""
    doubt: str = ""
    """Why numbers under this heading must be refused, and the fix."""


_UNKNOWN = Meaning(
    doubt="it is not clear what these numbers are. Head them mean, sd, median, a percentage such as 2.5% "
    "or an interval such as 95% CI, or delete them."
)
_UNKNOWN_ERROR = Meaning(
    doubt="this could be a posterior sd, a Monte Carlo error or a classical standard error. "
    "Head it sd to compare it, or MCSE to leave it out."
)
_UNKNOWN_INTERVAL = Meaning(
    doubt="the table does not settle the interval's level, or whether its tails are equal. Say so in the heading, "
    "as in 95% ETI, 95% HPD or 2.5%."
)


def _key(heading: str) -> str:
    return re.sub(r"[\s._*-]", "", unbracketed(heading).casefold())


def names_parameters(heading: str) -> bool:
    return _key(heading) in _LABELS


def means_quartiles(heading: str) -> bool:
    return _key(heading) in _QUARTILES


def is_limit(heading: str) -> bool:
    span = intervals.parse_heading(heading)
    return bool(span.side if span else _PERCENT.fullmatch(heading.casefold()))


def pieces(text: str) -> list[str]:
    """Of a heading or a cell: "Mean (SD)" and "3.7 ± 0.6" have two each."""
    return [piece for match in _PIECE.finditer(text) if (piece := match[0].strip(" ,;"))]


def parts(heading: str) -> list[str]:
    """The headings that one such as "Median (95% CI)" is made of."""
    found = pieces(heading)
    return found if not _is_single(heading) and len(found) > 1 and _is_single(found[0]) else [heading]


def is_known(heading: str) -> bool:
    """Whether some program or journal heads a column of numbers with it."""
    return _is_single(parts(heading)[0])


def _is_single(heading: str) -> bool:
    return meanings([heading])[0] is not _UNKNOWN


def meanings(headings: Sequence[str], stated: Stated | None = None) -> list[Meaning]:
    """Some headings depend on their neighbours, and some on what the text around the table states."""
    keys = [_key(heading) for heading in headings]
    spans = [intervals.parse_heading(heading) for heading in headings]
    found = []
    for heading, key, span in zip(headings, keys, spans, strict=True):
        if key in _MEANS:
            # An estimate beside a mean is something else, such as the maximum likelihood estimate.
            is_mean = "mean" in key or not any("mean" in k for k in _MEANS.intersection(keys))
            found.append(Meaning(("mean",)) if is_mean else _UNKNOWN)
        elif key in _SDS:
            found.append(Meaning(("sd",)))
        elif key in _STANDARD_ERRORS:
            # Beside an sd it is Monte Carlo error. Beside a test it is classical, and below the posterior sd.
            settled = any(other in _SDS or re.fullmatch(_TEST, other) for other in keys)
            found.append(Meaning() if settled else _UNKNOWN_ERROR)
        elif _NOT_COMPARED.fullmatch(key):
            found.append(Meaning(paired=key == "range"))
        elif percents := _percents(heading.strip().casefold(), key, keys):
            found.append(_quantiles(*percents))
        elif span:
            # MCMCglmm and runjags print highest-density limits without saying so.
            if {"effsamp", "pmcmc"}.intersection(keys) or re.fullmatch(r"(Lower|Upper)\d+", heading):
                span = span._replace(shortest=True)
            meaning = _interval(span, list(filter(None, spans)), stated or Stated())
            found.append(_UNKNOWN_INTERVAL._replace(paired=not span.side) if meaning is None else meaning)
        else:
            found.append(_UNKNOWN)
    return found


def _quantiles(*percents: Decimal) -> Meaning:
    if not all(0 < percent < 100 for percent in percents):
        return Meaning(paired=len(percents) > 1) if {0, 100}.issuperset(percents) else _UNKNOWN
    return Meaning(tuple(f"{percent.normalize():f}%" for percent in percents), len(percents) > 1)


def _interval(span: Interval, beside: Sequence[Interval], stated: Stated) -> Meaning | None:
    level, shortest = span.percent, span.shortest
    if level is None and not shortest:
        if len(stated.levels) != 1 or beside.count(span) > 1:
            return None
        [(level, shortest)] = stated.levels
    if shortest or level is None:
        # "HPD 2.5%" is one limit.
        return Meaning(paired=not span.side and not _is_one_limit(span, beside))
    if stated.mentions_shortest and not span.equal_tailed and not any(other.shortest for other in beside):
        return None
    if _is_one_limit(span, beside):
        return _quantiles(max(level, 100 - level) if span.side == "upper" else level)
    tail = (100 - level) / 2
    return _quantiles(*{"lower": [tail], "upper": [100 - tail], "": [tail, 100 - tail]}[span.side])


def _is_one_limit(span: Interval, beside: Sequence[Interval]) -> bool:
    """Whether the percentage is a quantile's, as in "2.5% CI" and "97.5% CI", and not the interval's level."""
    if span.percent is None or span.percent == 50:
        return False
    return span.percent <= 10 or any(other.percent == 100 - span.percent for other in beside)


def _percents(heading: str, key: str, keys: Sequence[str]) -> list[Decimal]:
    if key in _QUANTILES:
        return [Decimal(_QUANTILES[key])]
    if key in _QUARTILES:
        return [Decimal(25), Decimal(75)]
    if key in ("q1", "q2", "q3") and {"q1", "q3"} <= set(keys):
        return [Decimal(25 * int(key[1]))]
    if match := _PERCENT.fullmatch(unbracketed(heading)):
        number = Decimal(match[match.lastindex or 1].replace(",", "."))
        # q0.025 is a probability, and q0.5 beside q99.5 a percentage.
        fractions = match[3] and number < 1 and not any(re.fullmatch(r"[qp][1-9][\d,]*", other) for other in keys)
        return [100 * number if fractions else number]
    if match := _PROBABILITY.fullmatch(heading) or _PAIR_OF_PROBABILITIES.fullmatch(heading):
        return [100 * Decimal(number.replace(",", ".")) for number in match.groups()]
    if re.search(r"[%a-z]", heading.replace("to", "")) and (match := _PAIR_OF_PERCENTS.fullmatch(unbracketed(heading))):
        return [Decimal(number.replace(",", ".")) for number in match.groups()[:2]]
    return []


def join_phrases(words: Sequence[str]) -> list[str]:
    """Headings from a line that was split at its spaces: "MC error", "Std. Error" and "2.5 %" are one each."""
    headings, start = [], 0
    while start < len(words):
        sizes = range(min(_LONGEST_PHRASE, len(words) - start), 1, -1)
        size = next((size for size in sizes if _is_phrase(words[start : start + size])), 1)
        headings.append(" ".join(words[start : start + size]))
        start += size
    return headings


def _is_phrase(words: Sequence[str]) -> bool:
    if not words[0][:1].isalnum() or not re.search(r"[^\W\d]|%", words[-1]):
        return False
    phrase = " ".join(words)
    if intervals.parse_heading(phrase):
        return True
    if all(map(_is_single, words)):
        return _key(phrase) in ("mcse", "semean") and words[0].casefold() != "se"
    return _is_single(phrase) and not names_parameters(words[0])


def plain_name(name: str) -> str:
    """A printed name as code would spell it: α₀ is alpha0, and σ² and $\\sigma^2$ are sigma2."""

    def spell(character: str) -> str:
        described = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
        return described[-1].lower() if described[:1] == ["GREEK"] and "LETTER" in described else character

    return re.sub(r"[$\\^{}\s]", "", "".join(map(spell, unicodedata.normalize("NFKC", name))))
