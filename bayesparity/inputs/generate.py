"""Inputs that Hypothesis generates from `generate` keys, and shrinks."""

import contextlib
import graphlib
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar
from unittest import mock

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bayesparity.errors import SuiteError

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
Limit = int | float | str
MOST_ELEMENTS = 1000
_USUAL_LENGTH = 20
_LONGEST_DRAWN = 100
_SMALLEST_SHARE = 1e-5

_hypothesis_lock = threading.Lock()


class Range(BaseModel):
    """One `generate.NAME` entry. A limit or a length that is text names another argument."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    whole: tuple[Limit, Limit] | None = Field(None, alias="int")
    real: tuple[Limit, Limit] | None = Field(None, alias="float")
    choice: list[Any] | None = Field(None, min_length=1)
    length: tuple[int | str, int | str] | int | str | None = None
    log: bool = False
    """Spread over orders of magnitude, which reaches both ends of a wide range."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.whole, self.real, self.choice)) != 1:
            raise ValueError("give exactly one of int = [low, high], float = [low, high] and choice = [...]")
        return self

    @property
    def lengths(self) -> tuple[int | str, int | str] | None:
        return (self.length, self.length) if isinstance(self.length, int | str) else self.length

    def references(self) -> list[str]:
        limits = [*(self.whole or self.real or ()), *(self.lengths or ())]
        return [limit for limit in limits if isinstance(limit, str)]


def parse_ranges(entries: Mapping[str, Any]) -> dict[str, Any]:
    """For a pydantic validator: tables become Ranges, and Hypothesis strategies pass through."""
    return {name: e if hasattr(e, "flatmap") else Range.model_validate(e) for name, e in entries.items()}


def arguments_strategy(entries: Mapping[str, Any], fixed: Mapping[str, Any]) -> "SearchStrategy[dict[str, Any]]":
    """A strategy for one value of each entry, which is a Range or any Hypothesis strategy."""
    from hypothesis import strategies as st

    needs = {name: entry.references() if isinstance(entry, Range) else [] for name, entry in entries.items()}
    for name, others in needs.items():
        for other in others:
            if other not in entries and other not in fixed:
                raise SuiteError(f"generate.{name} refers to {other!r}, which is not an argument.")
    try:
        order = [name for name in graphlib.TopologicalSorter(needs).static_order() if name in entries]
    except graphlib.CycleError as error:
        raise SuiteError(f"The limits in `generate` refer to each other: {' → '.join(error.args[1])}.") from None

    ranges = {name: entry for name, entry in entries.items() if isinstance(entry, Range)}
    ready = dict(entries) | {name: range_strategy(name, ranges[name], fixed) for name in ranges if not needs[name]}

    @st.composite
    def arguments(draw: st.DrawFn) -> dict[str, Any]:
        known = dict(fixed)
        for name in order:
            known[name] = _plain(draw(range_strategy(name, ranges[name], known) if needs[name] else ready[name]))
        return {name: known[name] for name in entries}

    return arguments()


def _plain(value: Any) -> Any:
    """A generated list reaches the sides as a list in `args` does: as an array."""
    if isinstance(value, list):
        with contextlib.suppress(ValueError):
            if (array := np.array(value)).dtype.kind in "biufU":
                return array
    return value


def range_strategy(name: str, entry: Range, known: Mapping[str, Any]) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    if entry.lengths is None:
        return _element(name, entry, *_limits(entry, known))
    shortest, longest = (
        n if isinstance(n, int) else len(known[n]) if np.ndim(known[n]) else int(known[n]) for n in entry.lengths
    )
    if longest > MOST_ELEMENTS or shortest < 0 or (shortest > longest and not entry.references()):
        raise SuiteError(f"generate.{name}: the length must be [low, high], from 0 to at most {MOST_ELEMENTS:,}.")
    if shortest > longest:
        return st.nothing()
    dtype = None if entry.choice else int if entry.whole else float
    low, high = _limits(entry, known)
    if isinstance(low, np.ndarray) or isinstance(high, np.ndarray):
        # A vector as a limit bounds each element by its own: successes by trials.
        limits = zip(*(side.tolist() for side in np.broadcast_arrays(low, high)), strict=True)
        return st.tuples(*(_element(name, entry, a, b) for a, b in limits)).map(lambda row: np.array(row, dtype))
    element = _element(name, entry, low, high)
    rows = st.lists(element, min_size=shortest, max_size=longest).map(lambda row: np.array(row, dtype))
    if longest <= _USUAL_LENGTH:
        return rows

    # Hypothesis seldom makes a long list, so a fault that needs one would pass. These are filled from a seed.
    def filled(pool: list[Any], length: int, seed: int) -> Any:
        rng = np.random.default_rng(seed)
        if entry.choice or entry.log:
            return rng.choice(np.array(pool, dtype), length)
        return (
            rng.integers(math.ceil(low), math.floor(high), length, endpoint=True)
            if entry.whole
            else rng.uniform(low, high, length)
        )

    lengths = st.integers(shortest, longest) | st.just(longest)
    long = st.builds(filled, st.lists(element, min_size=1, max_size=_USUAL_LENGTH), lengths, st.integers(0, 1000))
    return (
        long
        if shortest > _LONGEST_DRAWN
        else st.sampled_from(range(4)).flatmap(lambda pick: long if pick == 3 else rows)
    )


def _limits(entry: Range, known: Mapping[str, Any]) -> tuple[Any, Any]:
    low, high = (known[limit] if isinstance(limit, str) else limit for limit in entry.whole or entry.real or (0, 0))
    return low, high


def _element(name: str, entry: Range, low: Any, high: Any) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    if entry.choice:
        return st.sampled_from(entry.choice)
    if isinstance(low, np.ndarray) or isinstance(high, np.ndarray):
        raise SuiteError(f"generate.{name} has a vector as a limit, so it needs that vector as its `length` too.")
    if not (math.isfinite(low) and math.isfinite(high)) or (low > high and not entry.references()):
        raise SuiteError(f"generate.{name}: the limits must be finite, with the lower first; got [{low}, {high}].")
    if entry.whole:
        low, high = math.ceil(low), math.floor(high)
    if low > high:
        return st.nothing()
    plain = st.integers(low, high) if entry.whole else st.floats(float(low), float(high), allow_subnormal=False)
    if not entry.log and entry.real and low <= 0 <= high:
        # Hypothesis favours numbers like 1e-59, at which any two right formulas underflow differently.
        least = _SMALLEST_SHARE * max(-low, high)
        return plain.map(lambda value: value if abs(value) >= least else 0.0)
    if not entry.log:
        return plain
    if low < 0 or (entry.real and low == 0):
        raise SuiteError(f"generate.{name}: log = true needs a lower limit above 0, or an int's 0.")
    start, stop = math.log(max(low, 0.5) if entry.whole else low), math.log(max(high, 0.5) if entry.whole else high)
    convert = round if entry.whole else float
    spread = st.integers(0, 1000).map(lambda i: convert(math.exp(start + (stop - start) * i / 1000)))
    return st.one_of(spread.map(lambda value: min(max(value, low), high)), st.sampled_from([low, high]))


def examples(strategy: "SearchStrategy[T]", count: int, seed: int) -> list[T]:
    """Up to `count` examples. The same seed gives the same ones."""
    found: list[T] = []
    _search(strategy, found.append, count, seed)
    return found


def shrink(strategy: "SearchStrategy[T]", fails: Callable[[T], bool], count: int, seed: int) -> T | None:
    """A small example that `fails`. The search starts over the same examples as `examples` gives."""
    failing: list[T] = []

    def attempt(example: T) -> None:
        if fails(example):
            failing.append(example)
            raise _Found

    with contextlib.suppress(_Found):
        _search(strategy, attempt, count, seed)
    return failing[-1] if failing else None


class _Found(Exception):
    pass


def _search(strategy: "SearchStrategy[T]", visit: Callable[[T], None], count: int, seed: int) -> None:
    import hypothesis

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def search(example: T) -> None:
        visit(example)

    try:
        with _without_local_constants(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Generating overly large repr")
            search()
    except hypothesis.errors.Flaky:
        raise _Found from None
    except hypothesis.errors.Unsatisfiable:
        raise SuiteError("`generate` yields no example: its limits leave no possible value.") from None
    except hypothesis.errors.InvalidArgument as error:
        raise SuiteError(f"`generate` is not valid: {error}") from None


@contextlib.contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in constants from whatever modules are loaded, which would let `-k` change the inputs."""
    from hypothesis.internal.conjecture import providers
    from hypothesis.internal.constants_ast import Constants

    empty = Constants()
    with (
        _hypothesis_lock,
        mock.patch.object(providers, "_get_local_constants", lambda: empty),
        mock.patch.object(providers, "CONSTANTS_CACHE", {}),
    ):
        yield
