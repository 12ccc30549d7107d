"""Adding the outputs that `derive` names to a side's result, and keeping only those that `outputs` names."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayesparity.core.expressions import Expression
from bayesparity.core.names import from_one, indexed, is_spelt_alike, listing, loose, split_index
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError

parsed = functools.lru_cache(maxsize=256)(Expression)


@dataclass(frozen=True)
class Derivations:
    """What is done to each of one side's results."""

    expressions: Mapping[str, str] = field(default_factory=dict)
    """By output. A side that has that output keeps its own."""
    own_names: Mapping[str, str] = field(default_factory=dict)
    """This side's name for each output that it calls otherwise."""

    def __bool__(self) -> bool:
        return bool(self.expressions)

    @property
    def outputs(self) -> tuple[str, ...]:
        """By this side's names."""
        return tuple(self.own_names.get(name, name) for name in self.expressions)

    @property
    def inputs(self) -> tuple[str, ...]:
        """By this side's names."""
        names = (name for text in self.expressions.values() for name in parsed(text).names)
        return tuple(dict.fromkeys(self.own_names.get(name, name) for name in names))

    def applied(self, value: Value, label: str) -> Value:
        """Raises SuiteError where the result has neither an output nor what it is derived from."""
        if isinstance(value, Record) and not value.items:
            return value
        for name, text in self.expressions.items():
            add = functools.partial(self._with, self.own_names.get(name, name), parsed(text))
            if (changed := _wherever(value, add)) is None:
                needed = listing([self.own_names.get(one, one) for one in parsed(text).names])
                raise SuiteError(f"`derive` computes {name} from {needed}, but {label} has {_held(value)}.")
            value = changed
        return value

    def _with(self, name: str, expression: Expression, holder: Array | Record) -> Value | None:
        own = [_names(holder)[at].partition("[")[0] for at in _places(holder, name)]
        # D beside d is another output, if it can be computed.
        if any(is_spelt_alike(one, name.partition("[")[0]) for one in own):
            return holder
        found = {one: _read(holder, self.own_names.get(one, one)) for one in (*expression.names, "pi")}
        inputs = {one: array for one, array in found.items() if array is not None}
        if not inputs.keys() >= set(expression.names):
            return holder if own else None
        arrays = {one: array.data for one, array in inputs.items()}
        for base, index in expression.elements:
            if any(inputs[base].labels[-len(index) :]):
                arrays[indexed(base, index)] = _element(inputs[base], base, list(map(str, index))).data
        data = expression.evaluate(arrays)
        used = [inputs[one] for one in expression.names]
        # NA stays apart from NaN, as it would in R.
        gone = np.isnan(data) if any(array.missing is not None for array in used) else None
        like = next((array for array in used if array.data.shape == data.shape), None)
        sampled = [axis for axis in used[0].axes if axis != "variable"]
        if data.shape[: len(sampled)] != used[0].data.shape[: len(sampled)]:
            raise SuiteError(f"`derive` cannot compute {expression.text!r}: it indexes an output that is one number.")
        axes = (*used[0].axes[: data.ndim], *("variable",) * (data.ndim - len(used[0].axes))) if sampled else ()
        return _added(holder, name, Array(data, gone, like.labels if like else (), axes))  # type: ignore[arg-type]


def picked(value: Value, outputs: Sequence[str], label: str) -> Value:
    """Only the variables of a saved fit that `outputs` names. An element's index counts from 1."""
    for name in outputs:
        base, bracket, _ = name.partition("[")
        if _wherever(value, functools.partial(_only, [name])) is not None:
            continue
        if not bracket or _wherever(value, functools.partial(_only, [base])) is None:
            raise SuiteError(f"`outputs` names {name}, but {label} has {_held(value)}.")
        value = Derivations({name: f"`{name}`"}).applied(value, label)
    return _wherever(value, functools.partial(_only, outputs)) or value


def _wherever(value: Value, change: Callable[[Array | Record], Value | None]) -> Value | None:
    """With the outermost parts changed that can be, such as each chain of a list. None if there is none."""
    if not isinstance(value, Array | Record):
        return None
    if (changed := change(value)) is not None or isinstance(value, Array):
        return changed
    items = [_wherever(item, change) for item in value.items]
    if not any(items):
        return None
    return dataclasses.replace(value, items=tuple(new or old for new, old in zip(items, value.items, strict=True)))


def _names(holder: Value) -> Sequence[str]:
    """Of a record's items, or of an array's columns."""
    if isinstance(holder, Array):
        return (holder.labels and holder.labels[-1]) or ()
    return holder.names if isinstance(holder, Record) else ()


def _counted(names: Sequence[str]) -> list[str]:
    """From 1, unless a family skips numbers, as doses of 0, 1 and 5 do. Those are labels."""
    families: dict[str, set[int]] = defaultdict(set)
    for base, index in map(split_index, names):
        families[base].update(index)
    counting = {base for base, used in families.items() if used == set(range(len(used)))}
    return [new if split_index(old)[0] in counting else old for old, new in zip(names, from_one(names), strict=True)]


def _held(value: Value) -> str:
    items = value.items if isinstance(value, Record) else ()
    inner = [_names(item) for item in items if not (isinstance(item, Array) and "chain" in item.axes)]
    names = dict.fromkeys(split_index(name)[0] for names in (_names(value), *inner) for name in names if name)
    return f"only {listing(list(names), 20)}" if names else "no named outputs"


def _places(holder: Array | Record, name: str) -> list[int]:
    return _places_among(tuple(_names(holder)), name)


@functools.lru_cache(maxsize=256)
def _places_among(names: tuple[str, ...], name: str) -> list[int]:
    """Of the item of that name, or of `name[1]`, `name[2]` and so on. An exact spelling comes before a loose one."""
    spellings: tuple[Callable[[str], str], ...] = (str, loose)
    for spell in spellings:
        wanted = spell(name)
        places = [at for at, own in enumerate(_counted(names)) if wanted in (spell(own), spell(own.partition("[")[0]))]
        if len(bases := sorted({names[at].partition("[")[0] for at in places})) > 1:
            raise SuiteError(f"{name} could mean any of {listing(bases)}. Spell it as the one that you mean.")
        if places:
            return places
    return []


def _item(holder: Array | Record, at: int) -> Value:
    if isinstance(holder, Record):
        return holder.items[at]
    missing = None if holder.missing is None else holder.missing[..., at]
    return Array(holder.data[..., at], missing, holder.labels[:-1], holder.axes[:-1])


def _read(holder: Array | Record, name: str) -> Array | None:
    """An output of numbers, with elements that are held one by one put together along its last axes."""
    places = _places(holder, name)
    base, bracket, keys = name.removesuffix("]").partition("[")
    wholes = [at for at in _places(holder, base) if "[" not in _names(holder)[at]]
    if bracket and not places and wholes and isinstance(whole := _item(holder, wholes[0]), Array):
        return _element(whole, base, [key.strip() for key in keys.split(",")])
    items = [_item(holder, at) for at in (places if bracket else wholes or places)]
    parts = [item for item in items if isinstance(item, Array) and item.data.dtype.kind == "f"]
    if not parts or len(parts) < len(items) or len({part.data.shape for part in parts}) > 1:
        return None
    if len(parts) == 1 and (wholes or bracket):
        return parts[0]
    indices = [split_index(own)[1] for own in _counted([_names(holder)[at] for at in places])]
    if not all(indices) or len(set(map(len, indices))) > 1 or len(set(indices)) < len(indices):
        raise SuiteError(f"`derive` cannot put the elements of {name} together. Name each one in `backticks`.")
    shape = tuple(np.max(indices, axis=0).tolist())
    if np.prod(shape, dtype=float) > len(parts):
        raise SuiteError(f"`derive` needs all of {name}, but some elements are absent. Name each one in `backticks`.")
    data = np.empty((*parts[0].data.shape, *shape))
    for index, part in zip(indices, parts, strict=True):
        where: Any = (..., *(i - 1 for i in index))
        data[where] = part.data
    missing = np.isnan(data) if any(part.missing is not None for part in parts) else None
    return Array(data, missing, (), parts[0].axes)


def _element(array: Array, name: str, keys: Sequence[str]) -> Array:
    """Along the last axes: by label, which a whole number is too if the labels are numbers, or else by place."""
    first, labels = array.data.ndim - len(keys), array.labels or (None,) * array.data.ndim
    where: list[Any] = [...]
    for axis, key in (
        enumerate(keys, start=first) if first >= 0 and not {"chain", "draw"} & {*array.axes[first:]} else ()
    ):
        own = list(labels[axis] or ())
        is_number = [label.isdecimal() for label in own]
        if own and all(is_number) and sorted(map(int, own)) == list(range(len(own))):
            own = [str(int(label) + 1) for label in own]
        # The other side's fit may have its coordinates in another order, unless that is the sorted one.
        has_places = not own or not (all(is_number) or ("chain" in array.axes and own != sorted(own)))
        if key in own:
            where.append(own.index(key))
        elif has_places and key.isdecimal() and 1 <= int(key) <= array.data.shape[axis]:
            where.append(int(key) - 1)
    if len(where) <= len(keys):
        held = f" Name it by its label, in backticks: {listing(labels[-1])}." if labels and labels[-1] else ""
        raise SuiteError(f"{name} has shape {array.data.shape}, and no element [{', '.join(keys)}].{held}")
    missing = None if array.missing is None else array.missing[tuple(where)]
    return Array(array.data[tuple(where)], missing, array.labels[:first], array.axes[:first])


def _added(holder: Array | Record, name: str, new: Array) -> Value:
    if isinstance(holder, Record) and (holder.rows is None or new.data.ndim == 1):
        return Record((*holder.names, name), (*holder.items, new), holder.rows)
    rows = holder.data.shape[:-1] if isinstance(holder, Array) else new.data.shape[:1]
    if new.data.shape[: len(rows)] != rows or not (rows or isinstance(holder, Array)):
        raise SuiteError(f"`derive` gives {name} the shape {new.data.shape}, which does not fit the other columns.")
    names = tuple(indexed(name, [i + 1 for i in index]) for index in np.ndindex(new.data.shape[len(rows) :]))
    columns = new.data.reshape(*rows, -1)
    if isinstance(holder, Record):
        return Record((*holder.names, *names), (*holder.items, *map(Array, columns.T)), holder.rows)
    masks = [np.zeros(one.data.shape, bool) if one.missing is None else one.missing for one in (holder, new)]
    missing = np.concatenate([masks[0], masks[1].reshape(columns.shape)], axis=-1)
    labels = (*holder.labels[:-1], (*_names(holder), *map(str, names)))
    return Array(np.concatenate([holder.data, columns], -1), missing if missing.any() else None, labels, holder.axes)


def _only(names: Sequence[str], holder: Array | Record) -> Value | None:
    """The columns that number a frame's chains and draws stay with it."""
    if not (places := {at for name in names for at in _places(holder, name)}):
        return None
    counters = {at for at, name in enumerate(_names(holder)) if loose(name) in ("chain", "iteration", "draw")}
    kept = sorted(places | counters | {at for at, name in enumerate(_names(holder)) if name == ".log_weight"})
    counted = _counted(_names(holder))
    own = tuple(str(counted[at]) for at in kept)
    if isinstance(holder, Record):
        return Record(own, tuple(holder.items[at] for at in kept), holder.rows)
    missing = None if holder.missing is None else holder.missing[..., kept]
    return Array(holder.data[..., kept], missing, (*holder.labels[:-1], own), holder.axes)
