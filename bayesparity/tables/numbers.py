"""The ways in which people write a number, and a missing one."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

MISSING_TEXT = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"})
"""Missing in any column. "None" or "-" can be a real label, so those are missing only among numbers."""
MISSING_NUMBER = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "none", "missing"}
    | {".", "?", "-", "--", "–", "—"}
)

Readings = Mapping[str, str]
"""A number in Python's spelling, for each decimal mark ("." or ",") under which its text is valid."""

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("−–‐‑‒－﹣", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u2007'’", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
    | dict(zip("０１２３４５６７８９．，＋·", "0123456789.,+.", strict=True))
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER_OF_TEN = re.compile(r" ?[×x*] ?10(?:\^\{?([-+]?[0-9]+)\}?|([⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)|(-[0-9]+))$")
_INFINITY = re.compile(r"([-+]?)(inf|infinity|∞)", re.IGNORECASE)
_DECORATION = re.compile(r"^[(<>≤≥~$€£¥\s-]+|[-)%*$€£¥\s]+$")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} ]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return re.compile(
        rf"([-+]?)(?=[{mark}]?\d)(?:(\d*)|({grouped})(?![eE]))(?:[{mark}](\d*))?([eE][-+]?\d{{1,4}})?", re.ASCII
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def readings(text: str) -> Readings:
    """Empty where `text` is not a number. "1,5" has one reading, and "1,234" two that differ."""
    if not text.isascii() or "'" in text:
        text = text.translate(_TYPOGRAPHY).strip()
    if power := _POWER_OF_TEN.search(text):
        text = f"{text[: power.start()]}e{power[power.lastindex or 1].translate(_SUPERSCRIPTS)}"
    if text.endswith(","):  # More likely a stray separator than a decimal mark, so it shows nothing.
        return dict.fromkeys(_PATTERNS, f"{text[:-1]}.") if re.fullmatch(r"[-+]?[0-9]+,", text) else {}
    found = {}
    for mark, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            sign, whole, grouped, fraction, exponent = match.groups()
            digits = re.sub(r"\D", "", grouped) if grouped else whole
            found[mark] = f"{sign}{digits}{'' if fraction is None else '.' + fraction}{exponent or ''}"
    if not found and (infinity := _INFINITY.fullmatch(text)):
        return dict.fromkeys(_PATTERNS, f"{infinity[1]}inf")
    return found


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_NUMBER


def resembles_number(text: str) -> bool:
    """True of numbers, and of 12%, $5, (3.2) and <0.01, which must never become the levels of a factor."""
    return bool(readings(text) or readings(_DECORATION.sub("", text)))


def marks_shown(numbers: Iterable[Readings]) -> set[str]:
    """The decimal marks that these numbers prove to be in use."""
    return {mark for number in numbers if len(number) == 1 for mark in number}


def resolve(number: Readings, mark: str | None) -> str | None:
    """The number in Python's spelling, or None where that depends on a decimal mark which is not known."""
    if len(spellings := set(number.values())) == 1:
        return spellings.pop()
    return number[mark] if mark else None


def ambiguity(text: str, number: Readings) -> str:
    small, large = sorted(number.values(), key=lambda spelling: abs(float(spelling)))
    return (
        f"{text} could mean {small} or {large}, and the other numbers do not settle it. "
        f"Write {large} without a separator, or give the decimal another number of digits, as in {text}0."
    )


def half_unit(spelling: str, significant_digits: int | None = None) -> float:
    """Half of the last digit's unit: how far rounding can have moved the number."""
    number = Decimal(spelling)
    exponent = number.as_tuple().exponent
    if significant_digits and number and isinstance(exponent, int):
        exponent = max(exponent, number.adjusted() + 1 - significant_digits)
    return float(f"5e{exponent - 1}") if isinstance(exponent, int) else 0.0
