"""An update function, fed its own outputs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from bayesparity.checks.sequential.options import Options
from bayesparity.checks.sequential.splits import Split
from bayesparity.core.names import match_names
from bayesparity.core.side import Arguments, Call, Side
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError
from bayesparity.inputs.feedback import as_argument, by_name, by_position, listed, offered, whole_as_integers


@dataclass
class Chain:
    """The calls for one example's pieces, which stop at the first that raises."""

    calls: list[Arguments] = field(default_factory=list)
    values: list[Record] = field(default_factory=list)
    error: str | None = None


class Updater:
    def __init__(self, side: Side, options: Options, given: Arguments, first: Value) -> None:
        """`first` is the answer to the arguments `given`."""
        self._options = options
        self._given = given
        outputs = by_name(first)
        listed_state = options.state if isinstance(options.state, tuple) else ()
        self._positional = () if set(listed_state) <= outputs.keys() else listed_state
        if len(self._positional) > 1 and (outputs or not by_position(first, self._positional)):
            raise SuiteError(
                f"`state` names {listed(self._positional)}, but {side.label} returns "
                f"{listed(outputs) if outputs else 'another number of results'}. "
                'Map arguments to outputs, as in state = { a = "a_new" }.'
            )
        self.outputs = self.record(first).names
        self.state = self._state(side)
        self.side = offered(side, [*self.state, *options.data, *options.totals])
        used = self.side.describe().used
        if not options.state:
            self.state = {name: output for name, output in self.state.items() if name in used}
        if not self.state:
            raise SuiteError(
                f"No output of {side.label} is named as one of its arguments, so nothing can be fed back. It returns "
                f'{listed(self.outputs) if outputs else "no names"}. Set state = {{ argument = "output" }}, '
                'or name unnamed outputs in order: state = ["a", "b"].'
            )
        if unused := [name for name in self.state if name not in used]:
            raise SuiteError(f"`state` names {listed(unused)}, which {side.label} does not take.")
        if objects := [name for name in self.state if _is_object(given.get(name))]:
            raise SuiteError(
                f"{listed(objects)} is an object, and only numbers can be fed back. "
                "Wrap the update in a function that takes and returns the object's numbers."
            )
        if absent := [name for name in (*self.state.values(), *options.additive) if name not in self.outputs]:
            raise SuiteError(f"{side.label} returns {listed(self.outputs)}, and no {listed(absent)}.")

    def record(self, value: Value) -> Record:
        """The outputs by name."""
        named = by_name(value) if not self._positional else by_position(value, self._positional)
        if len(self._positional) == 1:
            named = {self._positional[0]: value}
        return Record(tuple(named), tuple(named.values()))

    def chains(self, splits: Sequence[Split]) -> list[Chain]:
        """One batch of calls for each round of pieces."""
        chains = [Chain() for _ in splits]
        for index in range(max(len(split.sizes) for split in splits)):
            going = [(s, c) for s, c in zip(splits, chains, strict=True) if index < len(s.sizes) and not c.error]
            for split, chain in going:
                chain.calls.append(split.piece(index) | (self.fed_back(chain.values[-1]) if index else {}))
            answers = self.side.run([Call(args=chain.calls[-1]) for _, chain in going]) if going else ()
            for (_, chain), answer in zip(going, answers, strict=True):
                if answer.value is None:
                    chain.error = answer.error or "an error"
                else:
                    chain.values.append(self.record(answer.value))
                    if lost := [name for name in self.state.values() if name not in chain.values[-1].names]:
                        chain.error = f"it returned no {listed(lost)}"
        return chains

    def fed_back(self, value: Record) -> dict[str, Any]:
        outputs = by_name(value)
        return {name: self._argument(name, outputs[out], self._given.get(name)) for name, out in self.state.items()}

    def _state(self, side: Side) -> dict[str, str]:
        """The output for each argument. One that is not given may still be a parameter with a default."""
        if state := self._options.state:
            return dict(state) if isinstance(state, Mapping) else {name: name for name in state}
        taken = (*self._options.data, *self._options.totals)
        arguments = [name for name in self._given if name not in taken]
        matched = match_names(arguments, self.outputs, {})
        state = {arguments[at]: self.outputs[other] for at, other in matched.items()}
        # In a script, an argument would replace the very assignment that computes the output.
        spare = () if side.setup.target.outputs or side.setup.target.code else self.outputs
        return state | {name: name for name in spare if name not in (*state.values(), *taken, *self._options.additive)}

    def _argument(self, name: str, value: Value, like: Any) -> Any:
        """In the form in which the argument was first given."""
        if isinstance(like, dict) and (parts := by_name(value)):
            return {key: self._argument(name, part, like.get(key)) for key, part in parts.items()}
        argument = as_argument(value, name, self.side)
        if not isinstance(value, Array) or value.data.dtype.kind != "f":
            return np.array(argument) if isinstance(like, np.ndarray) and isinstance(argument, list) else argument
        numbers = np.asarray(argument)
        if isinstance(like, int | float | np.ndarray):
            numbers = whole_as_integers(numbers) if np.asarray(like).dtype.kind == "i" else numbers
            if np.size(like) == numbers.size and (np.ndim(like) < numbers.ndim or numbers.size == 1):
                numbers = numbers.reshape(np.shape(like))
        return numbers if numbers.ndim else numbers.item()


def _is_object(value: Any) -> bool:
    return not isinstance(value, Number | Collection | np.generic | None)
