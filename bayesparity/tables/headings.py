"""What the column headings of printed summaries mean, and plain spellings of parameters' names."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

_MEANS = {"mean", "muvect", "postmean", "posteriormean", "estimate", "est", "coef", "average", "avg", "eap"}
_MEANS |= {"rata", "ratarata", "rerata", "media", "moyenne", "mittelwert"}
_SDS = {"sd", "sdvect", "std", "stdev", "stddev", "stddeviation", "standarddeviation", "postsd", "posteriorsd"}
_SDS |= {"esterror", "standardeviasi", "simpanganbaku"}
_STANDARD_ERRORS = {"stderror", "stderr", "standarderror", "se"}
_QUANTILES = {"median": "50", "posteriormedian": "50", "1stqu": "25", "3rdqu": "75", "1q": "25", "3q": "75"}
_OTHERS = re.compile(
    r"(naive|timeseries|mc|batch|num|montecarlo)(se|err|error)|semean|mcse(mean|sd|median|q\d+)?|rhat|psrf|(n|ss)eff(/s)?|effsamp"
    r"|(bulk|tail)?ess(bulk|tail|mean|sd)?(/s)?|mad(sd)?|min|max|mode|count|n|start|sample|samplesize|[tzp](value)?|pr?\(?>\|?\w+\|?\)?"
    r"|pmcmc|overlap0|f|kld|mc%ofsd|ac\d+|releff|(hdi|hpdi?|eti)[\d,]+(%|lb|ub)?|(lower|upper)([\d,]+%?)?"
    r"|([lu]|lower|upper)?[\d,]+%(ci|cri|bci|hdi|hpdi?|(credible|confidence|hpd)?interval|lower|upper)"
)
_LABELS = {"", "parameter", "parameters", "param", "par", "node", "variable", "variables", "var", "name", "term"}
_LABELS |= {"coefficient", "quantity", "predictor", "effect", "variabel"}
_PERCENT = re.compile(
    r"(?:q|p|eti|quantile|percentile)?[ _]?(\d+(?:[.,]\d+)?) ?(?:%|th)(?: ?(?:quantile|percentile|pct))?"
    r"|val(\d+(?:[.,]\d+)?)pc|[qp]_?([1-9]\d?(?:[.,]\d+)?|0[.,]\d+)|x(\d+(?:\.\d+)?)\."
)
_PROBABILITY = re.compile(r"\[?(0[.,]\d+)(?: ?quant|\])?")
_INTERVAL_END = re.compile(r"([lu])-(\d+)% ci|eti(\d+)_([lu])b")
_LONGEST_PHRASE = 3


def _key(heading: str) -> str:
    return re.sub(r"[\s._*-]", "", heading.casefold())


def names_parameters(heading: str) -> bool:
    return _key(heading) in _LABELS


def is_known(heading: str) -> bool:
    """Whether some program or journal heads a column of numbers with it."""
    key = _key(heading)
    return bool(statistics([heading])[0] or key in _STANDARD_ERRORS or _OTHERS.fullmatch(key))


def statistics(headings: Sequence[str]) -> list[str | None]:
    """For each heading "mean", "sd", a percentage such as "2.5%", or None. Some depend on their neighbours."""
    keys = [_key(heading) for heading in headings]
    found: list[str | None] = []
    for heading, key in zip(headings, keys, strict=True):
        if key in _MEANS:
            # An estimate beside a mean is something else, such as the maximum likelihood estimate.
            found.append("mean" if "mean" in key or not any("mean" in k for k in _MEANS.intersection(keys)) else None)
        elif key in _SDS:
            found.append("sd")
        elif key in _STANDARD_ERRORS:
            # Beside a mean it may be Monte Carlo error. Beside a regression estimate it stands for the sd.
            found.append("sd" if {"estimate", "coef"}.intersection(keys) and _SDS.isdisjoint(keys) else None)
        else:
            percent = _percent(heading.strip().casefold(), key, keys)
            found.append(f"{percent.normalize():f}%" if percent is not None and 0 < percent < 100 else None)
    return found


def _percent(heading: str, key: str, keys: Sequence[str]) -> Decimal | None:
    if key in _QUANTILES:
        return Decimal(_QUANTILES[key])
    if key in ("q1", "q2", "q3") and {"q1", "q3"} <= set(keys):
        return Decimal(25 * int(key[1]))
    if match := _PERCENT.fullmatch(heading):
        number = Decimal(match[match.lastindex or 1].replace(",", "."))
        # q0.025 is a probability, and q0.5 beside q99.5 a percentage.
        fractions = match[3] and number < 1 and not any(re.fullmatch(r"[qp][1-9][\d,]*", other) for other in keys)
        return 100 * number if fractions else number
    if match := _PROBABILITY.fullmatch(heading):
        return 100 * Decimal(match[1].replace(",", "."))
    # The limits that brms prints have equal tails. Those that MCMCglmm prints under the same heading do not.
    if (match := _INTERVAL_END.fullmatch(heading)) and (match[3] or "esterror" in keys):
        tail = (100 - Decimal(match[2] or match[3])) / 2
        return tail if (match[1] or match[4]) == "l" else 100 - tail
    return None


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
    if all(map(is_known, words)):
        return _key("".join(words)) in ("mcse", "semean") and words[0].casefold() != "se"
    return is_known(" ".join(words)) and not names_parameters(words[0])


def plain_name(name: str) -> str:
    """A printed name as code would spell it: α₀ is alpha0, and σ² and $\\sigma^2$ are sigma2."""

    def spell(character: str) -> str:
        described = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
        return described[-1].lower() if described[:1] == ["GREEK"] and "LETTER" in described else character

    return re.sub(r"[$\\^{}\s]", "", "".join(map(spell, unicodedata.normalize("NFKC", name))))
