"""Expanding a formula's operators into terms, by the rules of Chambers and Hastie, Statistical Models in S (1992)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bayesparity.errors import InputError
from bayesparity.models.regression.formula.syntax import Call, Constant, Name, Node, names_in, show
from bayesparity.stats.triangular import MAX_COLUMNS

_Term = frozenset[str]


@dataclass(frozen=True)
class Terms:
    response: Node
    variables: dict[str, Node]
    """By label, in order of first mention. A variable whose terms were removed is still here, as in R."""
    terms: tuple[tuple[str, ...], ...]
    """The labels of each term's variables. Main effects come first, then interactions of two, and so on."""
    offsets: tuple[str, ...]
    intercept: bool


def expand(response: Node, right: Node, columns: Sequence[str]) -> Terms:
    in_response = set(names_in(response))
    expander = _Expander([column for column in columns if column not in in_response])
    found = sorted(expander.terms(right), key=len)
    variables = expander.variables
    if any(show(response) in term for term in found):
        raise InputError(f"{show(response)} is on both sides of the formula.")
    offsets = [label for label, node in variables.items() if isinstance(node, Call) and node.function == "offset"]
    place = {label: index for index, label in enumerate(variables)}
    terms = tuple(tuple(sorted(term, key=place.__getitem__)) for term in found if term.isdisjoint(offsets))
    if not terms and not expander.intercept:
        raise InputError("The formula has no terms and no intercept, so there is no coefficient to estimate.")
    return Terms(response, variables, terms, tuple(offsets), expander.intercept)


class _Expander:
    def __init__(self, others: Sequence[str]) -> None:
        self.others = others
        self.variables: dict[str, Node] = {}
        self.intercept = True

    def terms(self, node: Node, removing: bool = False) -> list[_Term]:
        # A sum is walked in a loop: it can have more terms than Python has stack.
        steps = []
        while isinstance(node, Call) and node.function in ("+", "-") and len(node.args) == 2:
            steps.append((node.function == "-", node.args[1]))
            node = node.args[0]
        found = dict.fromkeys(self._product(node, removing))
        for minus, operand in reversed(steps):
            for term in self.terms(operand, removing != minus):
                if minus:
                    found.pop(term, None)
                else:
                    found[term] = None
        return _distinct(found)

    def _product(self, node: Node, removing: bool) -> list[_Term]:
        match node:
            case Constant(value) if value in (0, 1):
                self.intercept = bool(value) != removing
                return []
            case Constant():
                raise InputError(f"{show(node)} cannot be a term. Put arithmetic inside I(), and names in `backticks`.")
            case Name("."):
                return [self._variable(Name(column)) for column in self.others]
            case Call("(" | "+", (inner,)):
                return self.terms(inner, removing)
            case Call("-", (inner,)):
                self.terms(inner, not removing)
                return []
            case Call("^", (base, Constant(float() as power))) if power >= 1 and power.is_integer():
                found = single = self.terms(base, removing)
                for _ in range(min(int(power), len(single)) - 1):
                    found = _interactions(single, found)
                return found
            case Call("^"):
                raise InputError(f"Cannot expand {show(node)}. For a power, write I({show(node)}).")
            case Call("|"):
                raise InputError(f"Random effects, such as {show(node)}, are not supported. For `or`, use I().")
            case Call(":" | "*" | "/" | "%in%" as operator, (first, second)):
                left, right = self.terms(first, removing), self.terms(second, removing)
                if not left or not right:
                    raise InputError(f"Both sides of {operator} must have a variable in {show(node)}.")
                if operator == "%in%":
                    return _interactions(left, [_Term().union(*right)])
                if operator == "/":
                    return left + _interactions([_Term().union(*left)], right)
                return (left + right if operator == "*" else []) + _interactions(left, right)
        return [self._variable(node)]

    def _variable(self, node: Node) -> _Term:
        label = show(node)
        self.variables[label] = node
        return _Term([label])


def _interactions(left: list[_Term], right: list[_Term]) -> list[_Term]:
    return _distinct(first | second for first in left for second in right)


def _distinct(terms: Iterable[_Term]) -> list[_Term]:
    found: dict[_Term, None] = {}
    for term in terms:
        found[term] = None
        if len(found) > MAX_COLUMNS:
            raise InputError(f"The formula has more than {MAX_COLUMNS:,} terms, which is the limit.")
    return list(found)
