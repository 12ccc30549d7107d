"""The checks of two files' functions, each on the arguments of a call that the files really make."""

import contextlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.align.printed import STDOUT
from bayesparity.core.check import together
from bayesparity.core.hashing import relative_name
from bayesparity.core.names import listing, match_arguments, match_names
from bayesparity.core.side import Answer, Call, Setup
from bayesparity.errors import BayesParityError, InputError
from bayesparity.instruments.harvest.seen import Code
from bayesparity.languages.outline import Function
from bayesparity.languages.python.arguments import SUPPLIED, python_name
from bayesparity.languages.python.convert import to_value
from bayesparity.suite.file import Entry
from bayesparity.suite.spec import PORT, REFERENCE, parse_entry
from bayesparity.suite.starter.draft import Draft, toml_key
from bayesparity.suite.starter.lining_up import are_alike, are_close, line_up, numbers_in
from bayesparity.suite.starter.observing import RUN_LENGTH, USUAL_RUN, Observed
from bayesparity.suite.starter.variables import with_matching
from bayesparity.tables import read_data
from bayesparity.workers.live import LiveSide

_MOST_NUMBERS = 20_000
_LARGEST_DATA_FILE = 20_000_000
_TIMEOUT = 30.0
_USUAL_COUNT = 50
_HINT = 'A value is a number, a list or { file = "data.csv", column = "x" }.'


class FunctionPairing:
    def __init__(self, r: Observed, python: Observed, files: tuple[Path, Path], folder: Path) -> None:
        self._r, self._python, self._files, self._folder = r, python, files, folder
        self.drafts: list[Draft] = []
        self.random: list[Draft] = []
        """Those that draw, which the scripts' own check may already cover."""
        self.unchecked: list[str] = []
        pairs = list(self._pairs())
        for mine, theirs, guess in pairs:
            self._add(mine, theirs, guess)
            self._add_with_defaults(mine, theirs)
        self.has_spare: list[bool] = []
        """For each side, whether it has functions that are not paired."""
        for side, (label, one) in enumerate((("R", r), ("Python", python))):
            paired = [pair[side] for pair in pairs]
            if spare := [f.name for f in one.outline.functions if f not in paired and f.name[0] not in "._"]:
                self.unchecked.append(f"{label}'s unmatched {listing([f'{name}()' for name in spare], 20)}")
            self.has_spare.append(bool(spare))

    def _pairs(self) -> Iterator[tuple[Function, Function, str]]:
        """By name, then by what their first calls gave or were given, and then by their parameters. With any doubt."""
        mine, theirs = list(self._r.outline.functions), list(self._python.outline.functions)
        by_name = match_names([f.name for f in mine], [f.name for f in theirs], {})
        pairs = [(mine[i], theirs[j], "") for i, j in by_name.items()]
        tests = (self._gave_alike, ""), (self._took_alike, "arguments"), (_share_parameters, "parameters")
        for test, doubt in tests:
            free = [(a, b) for a in mine for b in theirs if all(a is not x and b is not y for x, y, _ in pairs)]
            alike = [(a, b) for a, b in free if test(a, b)]
            # A wrapper gives what the function inside it does. The pair with the same number of parameters is meant.
            for a, b in sorted(alike, key=lambda pair: abs(len(pair[0].parameters) - len(pair[1].parameters))):
                is_alone = sum(a is x or b is y for x, y in alike) == 1
                if (is_alone or not doubt) and all(a is not x and b is not y for x, y, _ in pairs):
                    pairs.append((a, b, doubt and f"Only their {doubt} pair {a.name} with {b.name}."))
        yield from pairs

    def _gave_alike(self, mine: Function, theirs: Function) -> bool:
        a, b = self._r.calls.get(mine.name), self._python.calls.get(theirs.name)
        return bool(a and b and are_alike(a.result, b.result))

    def _took_alike(self, mine: Function, theirs: Function) -> bool:
        a, b = self._r.calls.get(mine.name), self._python.calls.get(theirs.name)
        if not (a and b and numbers_in(a.result).size and numbers_in(b.result).size):
            return False
        given = [to_value([one for one in call.args.values() if not isinstance(one, Code)]) for call in (a, b)]
        return are_alike(*given)

    def _add(self, mine: Function, theirs: Function, guess: str) -> None:
        r, python = (relative_name(path, self._folder) for path in self._files)
        draft = Draft({"name": mine.name, "r": f"{r}:{mine.name}", "python": f"{python}:{theirs.name}"})
        if why := self._give_arguments(draft, mine, theirs):
            self.unchecked.append(f"{mine.name}() ({why.rstrip('.')})")
        elif draft.gaps:
            draft.keys["explore"] = True
            self.drafts.append(draft)
        else:
            try:
                self._try(draft, guess)
            except BayesParityError as error:
                self.unchecked.append(f"{mine.name}() ({str(error).rstrip('.')})")

    def _add_with_defaults(self, mine: Function, theirs: Function) -> None:
        """The call again without the arguments for which both sides have a default."""
        if not self.drafts or self.drafts[-1].gaps or not self.drafts[-1].keys["r"].endswith(f":{mine.name}"):
            return
        keys = self.drafts[-1].keys
        optional = [[name for name in one.parameters if name not in one.required] for one in (mine, theirs)]
        left_out = {name for name in keys["args"] if all(match_arguments([name], names) for names in optional)}
        if left_out and left_out != keys["args"].keys():
            args = {name: value for name, value in keys["args"].items() if name not in left_out}
            name, unsure = f"{mine.name}, with its defaults", "The two were not called with their defaults."
            self.drafts.append(Draft({**keys, "name": name, "args": args, "explore": False, "guess": unsure}))

    def _try(self, draft: Draft, guess: str) -> None:
        def answers(setup: Setup) -> list[Answer]:
            with LiveSide(setup) as side:
                found = list(side.run([Call(0)]))
                return found + list(side.run([Call(1)] if found[0].drew else []))

        keys = tomllib.loads("\n".join(draft.lines()))["check"][0] | {"timeout": _TIMEOUT}
        setups = parse_entry(Entry(keys.pop("name"), keys, self._folder), 0).setups
        both = together(lambda: answers(setups[REFERENCE]), lambda: answers(setups[PORT]))
        for label, found in zip(("R", "Python"), both, strict=True):
            if errors := [one.error for one in found if one.value is None]:
                raise InputError(f"called alone, it raises in {label}: {errors[0]}")
        if not getattr(both[1][0].value, "items", True):
            draft.keys["outputs"] = [STDOUT]
            return self._try(draft, guess)
        lined_up = line_up(*([one.value for one in found if one.value] for found in both))
        if lined_up.problem or not lined_up.elements + lined_up.is_misshapen:
            raise InputError(lined_up.problem or "it neither returns nor prints numbers.")
        first, second = (numbers_in(found[0].value) for found in both)
        if first.size and not (first % 1).any() and np.array_equal(first, second + 1):
            raise InputError("its result is 1 more in R, as an index is.")
        draft.keys |= {"explore": bool(draft.keys["args"]), "guess": guess or draft.keys["guess"]}
        is_random = any(found[0].drew for found in both)
        (self.random if is_random else self.drafts).append(with_matching(draft, lined_up, {}))
        return None

    def _give_arguments(self, draft: Draft, mine: Function, theirs: Function) -> str:
        """Returns why they cannot be given, or ""."""
        calls = self._r.calls.get(mine.name), self._python.calls.get(theirs.name)
        given = [dict(call.args) if call else {} for call in calls]
        given[1] = {name: value for name, value in given[1].items() if name not in SUPPLIED}
        draft.keys |= {"args": {}, "r_args": {}, "python_args": {}}
        written: tuple[list[str], list[str]] = [], []
        missing: list[str] = []
        parameters, by_order = _parameters(mine, theirs, given)
        draft.keys["guess"] = f"Only their order pairs the parameters {listing(by_order)}." * bool(by_order)
        for names in parameters:
            values = [side.get(name or "") for side, name in zip(given, names, strict=True)]
            codes = [one.text for one in values if isinstance(one, Code)]
            if not all(codes) or 0 < len(codes) < sum(map(bool, names)):
                return f"its argument {names[0] or names[1]} is neither data nor a function that the file defines."
            if not codes and values[0] is values[1] is None:
                if names[0] not in mine.required and names[1] not in theirs.required:
                    continue
                values = [self._example(names, theirs)] * 2
            keys = _keys(*names)
            if values[0] is values[1] is None:
                missing += [f"{key}.{toml_key(name)}" for key, name in keys]
                continue
            if not codes and max(numbers_in(to_value(one)).size for one in values) > _MOST_NUMBERS:
                return f"its argument {names[0] or names[1]} is too large to write down."
            for side, name in enumerate(names):
                text = codes[side] if codes else f"`{name}`" if side == 0 else name
                written[side].extend([f"`{name}` = {text}" if side == 0 else f"{name}={text}"] if name else [])
            for key, name, value in () if codes else _placed(names, values):
                draft.keys[key][name] = value
        if missing:
            draft.gaps.append((f"a value for {listing(missing, 20)}", [_HINT, *(f"{key} =" for key in missing)]))
        if any(isinstance(one, Code) for one in given[0].values()):
            for key, function, parts in (("r", mine, written[0]), ("python", theirs, written[1])):
                draft.keys[key] = draft.keys[key].rpartition(":")[0]
                draft.keys[f"{key}_code"] = f"{function.name}({', '.join(parts)})"
        return ""

    def _example(self, names: tuple[str | None, str | None], python: Function) -> Any:
        """For a function that no run called: a value from the port's text, or from a data file beside it."""
        name = names[0] or names[1] or ""
        if (value := python.examples.get(names[1] or "")) is not None:
            return min(value, USUAL_RUN) if RUN_LENGTH.fullmatch(name) and isinstance(value, int) else value
        found = [(path, column) for path, column in self._columns() if column in names]
        if len(found) == 1:
            return {"file": relative_name(found[0][0], self._folder), "column": found[0][1]}
        if re.fullmatch(r"n[A-Z._]\w*", name) and not RUN_LENGTH.fullmatch(name):
            return _USUAL_COUNT
        return 1 if name == "seed" else USUAL_RUN if len(name) > 1 and RUN_LENGTH.fullmatch(name) else None

    def _columns(self) -> Iterator[tuple[Path, str]]:
        for path in sorted({path.resolve() for file in self._files for path in file.parent.glob("*.csv")}):
            with contextlib.suppress(InputError, OSError):
                if path.stat().st_size <= _LARGEST_DATA_FILE:
                    yield from ((path, column) for column in read_data(path).columns)


def _share_parameters(one: Function, other: Function) -> bool:
    theirs = [name for name in other.parameters if name not in SUPPLIED]
    shared = len(match_names(one.parameters, theirs, {}))
    # One shared `x` says nothing, unless the results have a name in common too.
    enough = shared > 1 or (shared == 1 and bool(match_names(one.outputs, other.outputs, {})))
    return enough and 2 * shared > max(len(one.parameters), len(theirs))


def _parameters(
    mine: Function, theirs: Function, given: list[dict[str, Any]]
) -> tuple[list[tuple[str | None, str | None]], list[str]]:
    """By name, by the values that they were given, and in order where each side has as many left. With those last."""
    first, second = ([name for name in one.parameters if name not in SUPPLIED] for one in (mine, theirs))
    pairs = {first[i]: second[j] for i, j in match_names(first, second, {}).items()}
    values = [{name: to_value(one) for name, one in side.items() if not isinstance(one, Code)} for side in given]
    for name in [name for name in first if name not in pairs and name in values[0]]:
        free = [other for other in values[1] if other not in pairs.values()]
        alike = [other for other in free if are_close(values[0][name], values[1][other])]
        pairs |= {name: alike[0]} if len(alike) == 1 else {}
    left = [name for name in first if name not in pairs], [name for name in second if name not in pairs.values()]
    by_order = dict(zip(*left, strict=True)) if len(left[0]) == len(left[1]) else {}
    pairs |= by_order
    spare = [(None, name) for name in second if name not in pairs.values()]
    # Had a lone pair been given the same value, that would have paired it.
    is_sure = len(by_order) == 1 and not any(a in values[0] and b in values[1] for a, b in by_order.items())
    return [*((name, pairs.get(name)) for name in first), *spare], [] if is_sure else list(by_order)


def _keys(r: str | None, python: str | None) -> list[tuple[str, str]]:
    if r and python and match_arguments([r], [python]):
        return [("args", r if python_name(r) == python else python)]
    return [(f"{side}_args", name) for side, name in (("r", r), ("python", python)) if name]


def _placed(names: tuple[str | None, str | None], values: list[Any]) -> Iterator[tuple[str, str, Any]]:
    """R's value for both, in the type that the port was given. An index that it was given from 0 stays so."""
    mine, theirs = values[0], _plain(values[1])
    value = theirs if mine is None else _like(mine, theirs)
    are_whole = all(
        np.asarray(one).dtype.kind in "iu" for one in (value, theirs) if not isinstance(one, Mapping | list)
    )
    if mine is not None and isinstance(value, int | np.ndarray) and isinstance(theirs, int | np.ndarray) and are_whole:
        is_shifted = np.array_equal(value, theirs + 1) or (np.ndim(value) and np.min(value) == np.min(theirs) + 1 == 1)
        if is_shifted:
            yield from (("r_args", names[0] or "", value), ("python_args", names[1] or "", value - 1))
            return
    yield from ((key, name, value) for key, name in _keys(*names))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "columns") or not (isinstance(value, list | tuple | range) or hasattr(value, "__array__")):
        return value
    with contextlib.suppress(ValueError):
        return array if (array := np.asarray(value)).ndim else array.item()
    return [_plain(item) for item in value]


def _like(value: Any, theirs: Any) -> Any:
    """R's numbers are all doubles, and its scalars are vectors."""
    if isinstance(value, dict):
        return {key: _like(item, theirs.get(key) if isinstance(theirs, dict) else None) for key, item in value.items()}
    if not isinstance(value, float | np.ndarray) or (array := np.asarray(value)).dtype.kind != "f":
        return value
    model = np.asarray(theirs if isinstance(theirs, bool | int | float | np.ndarray) else 0)
    if theirs is not None and model.size == array.size and min(np.squeeze(one).ndim for one in (model, array)) < 2:
        array = array.reshape(model.shape)
    if model.dtype.kind in "biu" and np.isfinite(array).all() and not (array % 1).any():
        array = array.astype(bool if model.dtype.kind == "b" else int)
    return array if array.ndim else array.item()
