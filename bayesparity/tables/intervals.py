"""Intervals in printed tables: what their headings say, and the two limits in a cell."""

import re
from decimal import Decimal
from typing import NamedTuple

from bayesparity.tables.numbers import readings

_LOWER = {"lower", "low", "lo", "lwr", "l", "lb", "ll", "lcl", "lci"}
_UPPER = {"upper", "high", "hi", "upr", "u", "ub", "ul", "ucl", "uci"}
_ALSO_NAMES = {"low", "lo", "l", "high", "hi", "u"}
_INTERVAL = {"ci", "cis", "cri", "cris", "bci", "ui", "credible", "credibility", "cred", "confidence", "conf"}
_INTERVAL |= {"interval", "intervals"}
_EQUAL_TAILED = {"eti", "equal", "central"}
_SHORTEST = {"hpd", "hpdi", "hdi", "highest"}
_FILLERS = {"limit", "limits", "bound", "posterior", "bayesian", "uncertainty", "tailed", "tail", "density"}
_VOCABULARY = _LOWER | _UPPER | _INTERVAL | _EQUAL_TAILED | _SHORTEST | _FILLERS
_NUMBER = r"\d+(?:[.,]\d+)?"
_STATEMENT = re.compile(
    rf"({_NUMBER}) ?% ?\(?(?:(?:posterior|bayesian) )*({'|'.join(_INTERVAL | _EQUAL_TAILED | _SHORTEST)})\b"
)
_MENTION = re.compile(r"\b(hpdi?|hdi)s?\b|highest.(posterior.)?density")
# From the surest to the least sure. A dash that only has a space before it is a minus sign.
_BETWEEN_LIMITS = (r";|\bto\b|,\s|~|…", r"(?<=\S)(?:--|[-–—−‒])|\s(?:--|[-–—−‒])\s", ",", r"\s")


class Interval(NamedTuple):
    """What a heading says about an interval, or about one of its limits."""

    percent: Decimal | None
    side: str
    """Either "lower" or "upper", or empty for both."""
    shortest: bool
    equal_tailed: bool


def parse_heading(heading: str) -> Interval | None:
    text = heading.casefold().replace("c.i.", "ci")
    words, figures = re.findall(r"[^\W\d_]+", text), re.findall(_NUMBER, text)
    found = set(words)
    sides = found & (_LOWER | _UPPER)
    if not found <= _VOCABULARY or found <= _FILLERS | _ALSO_NAMES or len(found) < len(words):
        return None
    if len(sides) > 1 or len(figures) > 1 or ("%" not in text and re.search(r"(^|\s)[-−–(\[]*[.\d]", text)):
        return None
    percent = Decimal(figures[0].replace(",", ".")) if figures else None
    if percent is not None and not 0 < percent < 100:
        return None
    side = "" if not sides else "lower" if sides <= _LOWER else "upper"
    return Interval(percent, side, bool(found & _SHORTEST), bool(found & _EQUAL_TAILED))


class Stated(NamedTuple):
    """What a table's text says about its intervals, be it in a caption, a spanning heading or a note."""

    levels: frozenset[tuple[Decimal, bool]] = frozenset()
    """Each with whether it is that of a highest-density interval."""
    mentions_shortest: bool = False

    @classmethod
    def read(cls, text: str) -> "Stated":
        text = text.casefold()
        found = ((Decimal(level.replace(",", ".")), kind in _SHORTEST) for level, kind in _STATEMENT.findall(text))
        return cls(frozenset(found), bool(_MENTION.search(text)))


def unbracketed(text: str) -> str:
    text = text.strip().removeprefix("±").strip()
    return text[1:-1].strip() if re.fullmatch(r"[\[(][^\[\]()]*[\])]", text) else text


def splits(cell: str) -> list[tuple[str, str]]:
    """Each way to read the cell as two numbers, parted by the surest separator that gives any."""
    text = unbracketed(cell)
    if len(text) > 100:
        return []
    for separator in _BETWEEN_LIMITS:
        cuts = [match.span() for match in re.finditer(separator, text)]
        cuts += [(start, start + 1) for start, end in cuts if text[start:end] == "--"]
        pairs = dict.fromkeys((text[:start].strip(), text[end:].strip()) for start, end in cuts)
        if found := [pair for pair in pairs if all(map(readings, pair))]:
            return found
    return []


def limits(cell: str) -> tuple[str, str] | None:
    """None unless there is just one reading with the lower limit first: -3--1 could end in 1 or in -1."""
    ordered = [
        (low, high)
        for low, high in splits(cell)
        if min(map(float, readings(low).values())) <= max(map(float, readings(high).values()))
    ]
    return ordered[0] if len(ordered) == 1 and not readings(cell) else None
