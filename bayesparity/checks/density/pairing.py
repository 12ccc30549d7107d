"""Which of two models' variables are the same, and which quantities could tie the others together."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.core.check import Matching
from bayesparity.core.names import did_you_mean, match_names
from bayesparity.errors import SuiteError
from bayesparity.instruments.density.following import Link
from bayesparity.instruments.density.model import Outline, Variable


@dataclass(frozen=True, eq=False)
class Pairing:
    outlines: tuple[Outline, Outline]
    shared: tuple[Link, ...]
    """Variables of both models."""
    others: tuple[Link, ...]
    """Names that both have, and that at least one computes. The port's variables come first."""
    other_shape: tuple[str, ...]
    guessed: tuple[Link, ...]
    """Those of `shared` and `others` whose names are only spelt alike, as `P` and `p` are."""
    left_out: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())

    @property
    def remainders(self) -> list[Link]:
        """The elements of the reference's variables that are not free, where the port computes the whole array."""
        variables, port, found = self.outlines[0].by_name, self.outlines[1], []
        for link in (one for one in self.others if one.reference in variables and one.port not in port.by_name):
            free = variables[link.reference].free
            if free.size == np.prod(port.shapes[link.port]) and len(rest := np.flatnonzero(~free)):
                found.append(Link(link.reference, link.port, rest, rest))
        return found

    def own(self, side: int) -> list[Variable]:
        """The variables that only one side has."""
        taken = {*self.left_out[side], *((link.reference, link.port)[side] for link in self.shared)}
        return [one for one in self.outlines[side].variables if one.name not in taken]

    @property
    def own_names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return tuple(one.name for one in self.own(0)), tuple(one.name for one in self.own(1))

    def dimensions(self, is_discrete: bool) -> list[int]:
        return [sum(one.dimension for one in self.own(side) if one.is_discrete == is_discrete) for side in (0, 1)]

    def without_predictions(self) -> "Pairing":
        """Less the variables that only one side names and whose terms integrate to 1, if no other term uses them."""
        named = [{link.reference for link in self.others}, {link.port for link in self.others}]
        found = [
            tuple(one.name for one in self.own(s) if one.is_predicted and one.name not in named[s]) for s in (0, 1)
        ]
        return dataclasses.replace(self, left_out=(found[0], found[1]))


def paired_names(reference: Sequence[str], port: Sequence[str], matching: Matching) -> dict[str, str]:
    """The port's name for each of the reference's that it has."""
    return {reference[i]: port[j] for i, j in match_names(reference, port, matching.rename).items()}


def pair(outlines: tuple[Outline, Outline], matching: Matching) -> Pairing:
    reference, port = outlines
    names = [[name for name in one.shapes if name not in matching.ignore] for one in outlines]
    shared, others, other_shape = list[Link](), list[Link](), list[str]()
    for mine, theirs in paired_names(names[0], names[1], matching).items():
        first, second = reference.by_name.get(mine), port.by_name.get(theirs)
        if (link := _link(mine, theirs, outlines)) is None:
            other_shape.append(mine)
        elif first and second and (first.dimension, first.is_discrete) == (second.dimension, second.is_discrete):
            is_whole = len(link.port_elements) == len(first.elements) == len(second.elements)
            (shared if is_whole else others).append(link)
        else:
            others.append(link)
    others.sort(key=lambda link: (link.port not in port.by_name, link.reference not in reference.by_name))
    guessed = (link for link in (*shared, *others) if _is_guess(link.reference, link.port, matching))
    return Pairing(outlines, tuple(shared), tuple(others), tuple(other_shape), tuple(guessed))


def _is_guess(mine: str, theirs: str, matching: Matching) -> bool:
    """R's dot is Python's underscore."""
    is_stated = matching.rename.get(mine) == theirs or matching.rename.get(theirs) == mine
    return not is_stated and mine.replace(".", "_") != theirs.replace(".", "_")


def refuse_unknown_names(outlines: tuple[Outline, Outline], matching: Matching) -> None:
    known = [name for one in outlines for name in (*one.shapes, *one.data)]
    for key, names in (("ignore", matching.ignore), ("rename", [*matching.rename, *matching.rename.values()])):
        for name in (name for name in names if name not in known):
            raise SuiteError(f"`{key}` names {name}, which neither model has.{did_you_mean(name, known)}")
    for name in (name for name in matching.derive if name not in known):
        raise SuiteError(f"Neither model has all the names that `derive.{name}` uses.")


def _link(mine: str, theirs: str, outlines: tuple[Outline, Outline]) -> Link | None:
    """Arrays of one shape go element by element. An array's missing values can also be a vector of their own."""
    first, second = (
        np.squeeze(one.by_name[name].free if name in one.by_name else np.ones(one.shapes[name], bool))
        for name, one in zip((mine, theirs), outlines, strict=True)
    )
    if first.shape == second.shape:
        elements = np.flatnonzero(first & second)
        return Link(mine, theirs, elements, elements) if len(elements) else None
    if first.sum() == second.sum() and any(
        a.ndim <= 1 and a.all() and not b.all() for a, b in ((first, second), (second, first))
    ):
        return Link(mine, theirs, np.flatnonzero(first), np.flatnonzero(second))
    return None
