"""Inputs that Hypothesis generates from `generate` keys, and shrinks."""

import contextlib
import graphlib
import itertools
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bayesparity.errors import SuiteError
from bayesparity.inputs import structures

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")
Limit = int | float | str
Size = tuple[int | str, int | str] | int | str
Correlation = Annotated[float, Field(gt=-1, lt=1)]
MOST_ELEMENTS = 1000
_MOST_COLUMNS = 50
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
    covariance: Size | None = None
    simplex: Size | None = None
    factor: list[str] | None = Field(None, min_length=1)
    chain: tuple[Correlation, Correlation] | None = None
    frame: "dict[str, Range] | None" = Field(None, min_length=1)
    length: Size | None = None
    columns: Size | None = None
    """Makes a matrix, with `length` rows."""
    missing: float = Field(0, ge=0, lt=1)
    log: bool = False
    """Spread over orders of magnitude, which reaches both ends of a wide range."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        sized, by_length = (self.covariance, self.simplex), (self.factor, self.chain, self.frame)
        if sum(kind is not None for kind in (self.whole, self.real, self.choice, *sized, *by_length)) != 1:
            raise ValueError(
                "give exactly one of int = [low, high], float = [low, high] and choice = [...], "
                "or covariance, simplex, factor, chain or frame"
            )
        if self.columns is not None and not (self.whole or self.real or self.chain):
            raise ValueError("`columns` goes with int, float or chain")
        if any(kind is not None for kind in sized) and (self.length is not None or self.missing):
            raise ValueError("covariance and simplex take their own size, and have no `length` or `missing`")
        return self

    @property
    def lengths(self) -> tuple[int | str, int | str] | None:
        return None if self.length is None else _ends(self.length)

    def references(self) -> list[str]:
        sizes = (_ends(size) for size in (self.length, self.columns, self.covariance, self.simplex) if size is not None)
        inner = [name for column in (self.frame or {}).values() for name in column.references()]
        limits = [*(self.whole or self.real or ()), *itertools.chain(*sizes), *inner]
        return [limit for limit in limits if isinstance(limit, str) and limit not in (self.frame or ())]


def _ends(size: Size) -> tuple[int | str, int | str]:
    return (size, size) if isinstance(size, int | str) else size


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

    def sizes(size: Size, most: int = MOST_ELEMENTS, least: int = 0) -> "SearchStrategy[int]":
        low, high = _size_limits(name, size, known, least, most)
        return st.integers(low, high) if low <= high else st.nothing()

    def changed(**fields: Any) -> "SearchStrategy[Any]":
        return range_strategy(name, entry.model_copy(update=fields), known)

    if entry.covariance is not None:
        return structures.covariances(sizes(entry.covariance, _MOST_COLUMNS, 1))
    if entry.simplex is not None:
        return structures.simplexes(sizes(entry.simplex, least=1))
    if entry.length is None:
        if entry.factor or entry.chain or entry.frame or entry.missing or entry.columns is not None:
            raise SuiteError(f"generate.{name} needs a `length`.")
        return _element(name, entry, *_limits(entry, known))
    if columns := entry.frame:
        each = {key: {"missing": one.missing or entry.missing} for key, one in columns.items()}
        frames = sizes(entry.length).flatmap(
            lambda rows: arguments_strategy(
                {key: one.model_copy(update={"length": rows, **each[key]}) for key, one in columns.items()}, known
            )
        )
        return frames.map(structures.as_frame)
    if entry.missing:
        if entry.choice and isinstance(entry.choice[0], str):
            raise SuiteError(f"generate.{name}: for text with missing values, use `factor`.")
        return structures.with_missing(changed(missing=0), entry.missing)
    if levels := entry.factor:
        return changed(factor=None, choice=levels).map(lambda labels: structures.as_factor(labels, levels))
    widths = st.none() if entry.columns is None else sizes(entry.columns, _MOST_COLUMNS, 1)
    if entry.chain:
        lengths, correlations = sizes(entry.length, 10 * MOST_ELEMENTS), st.floats(*sorted(entry.chain))
        return widths.flatmap(lambda width: structures.chains(lengths, correlations, width))
    if entry.columns is not None:
        return st.tuples(sizes(entry.length), widths).flatmap(
            lambda shape: st.tuples(*[changed(length=shape[0], columns=None)] * (shape[1] or 1)).map(np.column_stack)
        )
    return _vectors(name, entry, known, *_size_limits(name, entry.length, known, 0, MOST_ELEMENTS))


def _size_limits(name: str, size: Size, known: Mapping[str, Any], least: int, most: int) -> tuple[int, int]:
    ends = _ends(size)
    low, high = (n if isinstance(n, int) else len(known[n]) if np.ndim(known[n]) else int(known[n]) for n in ends)
    if high > most or low < least or (low > high and all(isinstance(n, int) for n in ends)):
        raise SuiteError(f"generate.{name}: the length must be [low, high], from {least} to at most {most:,}.")
    return low, high


def _vectors(name: str, entry: Range, known: Mapping[str, Any], shortest: int, longest: int) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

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
    from unittest import mock

    from hypothesis.internal.conjecture import providers
    from hypothesis.internal.constants_ast import Constants

    empty = Constants()
    with (
        _hypothesis_lock,
        mock.patch.object(providers, "_get_local_constants", lambda: empty),
        mock.patch.object(providers, "CONSTANTS_CACHE", {}),
    ):
        yield
