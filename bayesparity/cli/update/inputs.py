"""The prior and the batches of data that the `update` command was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.cli.update.families import FAMILIES, Form, is_number, option
from bayesparity.errors import InputError
from bayesparity.models import conjugate
from bayesparity.models.conjugate import Conjugate
from bayesparity.stats.tails import Floats

MOST_STEPS = 120
"""More items than this are one batch: nobody reads a longer table."""


@dataclass(frozen=True)
class Batch:
    label: str
    arguments: tuple[Any, ...]


def starting_point(name: str, prior: str | None, resume: Path | None, known: Mapping[str, float | None]) -> Conjugate:
    form = FAMILIES[name]
    model: type[Conjugate] = getattr(conjugate, form.model)
    given: dict[str, Any] = {key: value for key, value in known.items() if value is not None}
    if extra := given.keys() - {form.known}:
        raise InputError(f"{option(min(extra))} does not apply to {name}.")
    if resume is not None:
        if prior is not None or given:
            raise InputError("A saved posterior is the whole prior: give --resume, or the prior's numbers, not both.")
        saved = model.load(resume)
        if np.ndim(next(iter(saved.parameters().values()))) > form.categories:
            raise InputError(f"{resume} holds an array of posteriors, and the command updates one.")
        return saved
    if prior is not None and not form.prior:
        raise InputError(f"{name} has the fixed prior 1/σ². Leave out --prior, or use normal-inverse-gamma.")
    numbers = [_number(word, prior or "") for word in (prior or "").split()]
    if (len(numbers) < 2 if form.categories else len(numbers) != len(form.prior)) or (form.known and not given):
        raise InputError(f"Give --resume FILE, or the whole prior: {name} {form.usage}")
    arguments: list[Any] = [numbers] if form.categories else numbers
    return model(*arguments, **given)


def read_batches(
    form: Form, start: Conjugate, words: Sequence[str], path: Path | None, columns: Sequence[str]
) -> list[Batch]:
    if path is not None and words:
        raise InputError(f"Give the data in --data or on the command line, not both; found {words[0]!r}.")
    if path is None and columns:
        raise InputError("--column names a column of the table in --data, which is not given.")
    width = len(start.parameters()["alpha"]) if form.categories else len(form.columns)
    rows = _table(form, width, path, columns) if path else np.array([_item(form, width, word) for word in words])
    if not len(rows):
        return []
    if form.categories and path and not columns:
        # The header names the categories, so a later table may list them in another order.
        names = _chosen_columns(form, width, path, columns)
        if len(rows) <= MOST_STEPS:
            return [Batch(_label(row), (dict(zip(names, row, strict=True)),)) for row in rows]
        return [Batch(f"{len(rows):,} rows", (dict(zip(names, rows.T, strict=True)),))]
    if form.stepwise and len(rows) <= MOST_STEPS:
        return [Batch(_label(row), _arguments(form, row)) for row in rows]
    if form.columns == ("successes", "trials"):
        start.update(*_arguments(form, rows))  # Summing could hide an impossible row.
        return [Batch(f"{len(rows):,} rows, {_label(rows.sum(axis=0))}", _arguments(form, rows.sum(axis=0)))]
    return [Batch(f"{len(rows):,} {'row' if path else 'value'}{'s' * (len(rows) > 1)}", _arguments(form, rows))]


def _label(row: Floats) -> str:
    return "/".join(f"{value:.15g}" for value in row)


def _arguments(form: Form, rows: Floats) -> tuple[Any, ...]:
    if form.model == "BetaNegativeBinomial":
        conjugate.BetaBinomial(1, 1).update(*rows.T)  # Its messages speak of trials, as the user did.
        return rows.T[0], rows.T[1] - rows.T[0]
    return (rows,) if form.categories else tuple(rows.T)


def _number(word: str, context: str) -> float:
    if not is_number(word):
        hint = " Write decimals with a point, thousands without a mark, and items with spaces." if "," in word else ""
        raise InputError(f"{word!r}{f' in {context!r}' if context != word else ''} is not a number.{hint}")
    return float(word)


def _item(form: Form, width: int, word: str) -> list[float]:
    numbers = [_number(part, word) for part in word.split("/")]
    if form.last_optional and len(numbers) == width - 1:
        numbers.append(1.0)
    if len(numbers) != width:
        expected = f"{width} counts between slashes, one for each number in the prior" if form.categories else form.item
        raise InputError(f"Each item of data must be {expected}, not {word!r}.")
    return numbers


def _table(form: Form, width: int, path: Path, columns: Sequence[str]) -> Floats:
    import pandas as pd

    from bayesparity.tables import read_data

    names = _chosen_columns(form, width, path, columns)
    if form.columns[1:] == ("observed",) and len(names) > 1 and "cens" in names[1].casefold():
        raise InputError(
            f'{path}: "{names[1]}" may mark the censored times with 1, or with 0. '
            'Give a column "observed" that is 1 for an event and 0 for a censored time.'
        )
    frame = read_data(path, wanted=lambda name: name in names)
    values = np.ones((len(frame), width))
    for position, name in enumerate(names):
        series = frame[name]
        if not pd.api.types.is_numeric_dtype(series):
            raise InputError(f'{path}: the column "{name}" must hold numbers.')
        if series.hasnans:
            row = np.argmax(series.isna()) + 1
            raise InputError(f'{path}: "{name}" is missing in row {row} of the data. Fill it in or delete the row.')
        values[:, position] = series.to_numpy(float)
    return values


def _chosen_columns(form: Form, width: int, path: Path, columns: Sequence[str]) -> list[str]:
    """Settled from the header alone, so that what the other columns hold is no error."""
    from bayesparity.tables import find_column, read_data

    present: list[str] = []

    def note(name: str) -> bool:
        present.append(name)
        return False

    read_data(path, wanted=note)
    names = columns or (present if len(present) == (width if form.categories else 1) else form.columns)
    if not width - form.last_optional <= len(names) <= width:
        wanted = f"each of {width} categories" if form.categories else " and ".join(form.columns)
        raise InputError(f"Give a --column for {wanted}. {path} has {', '.join(present[:20])}.")
    try:
        return [find_column(name, present) for name in names]
    except InputError as error:
        raise InputError(f"{path}: {error} Choose the columns with --column.") from None
