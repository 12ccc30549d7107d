"""The part of R's grammar that formulas use, and R's way of printing it, which names the coefficients."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bayesparity.errors import InputError

MAX_LENGTH = 100_000
TOO_DEEP = "The formula is nested too deeply."


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Constant:
    value: float | str | bool


@dataclass(frozen=True)
class Call:
    """A function call, an operator or, as the function "(", parentheses."""

    function: str
    args: tuple["Node", ...]
    named: tuple[str, ...] = ()
    """For a function, each argument's name, or "" where it has none."""


Node = Name | Constant | Call

_BINARY_POWER = {
    **{"~": 1, "|": 2, "&": 3},
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 5),
    **{"+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, "%%": 8, "%/%": 8, ":": 9, "^": 11},
}
_UNARY_POWER = {"!": 4, "+": 10, "-": 10}
_UNSPACED = ("/", "^", ":", "%%", "%/%")
_LOGICALS = {"TRUE": True, "FALSE": False}
_PLAIN_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    | (?P<name>{_PLAIN_NAME})
    | (?P<quoted>`(?:\\.|[^`\\])+`)
    | (?P<text>"(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*')
    | (?P<symbol>%in% | %% | %/% | \*\* | [=!<>]= | \S)""",
    re.VERBOSE,
)


def parse(formula: str) -> tuple[Node, Node]:
    """The two sides of `response ~ terms`."""
    if not isinstance(formula, str) or len(formula) > MAX_LENGTH:
        raise InputError(f'The formula must be text, such as "y ~ x", of at most {MAX_LENGTH:,} characters.')
    parser = _Parser(formula)
    try:
        left = parser.expression(_BINARY_POWER["~"])
        parser.expect("~")
        right = parser.expression(_BINARY_POWER["~"])
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    parser.expect("")
    return left, right


def show(node: Node) -> str:
    """The expression as R's `deparse` prints it."""
    match node:
        case Name(text):
            plain = re.fullmatch(_PLAIN_NAME, text) and text not in _LOGICALS
            return text if plain else "`" + re.sub(r"([`\\])", r"\\\1", text) + "`"
        case Constant(bool() as value):
            return str(value).upper()
        case Constant(str() as value):
            return json.dumps(value, ensure_ascii=False)
        case Constant(value):
            return show_number(float(value))
        case Call("(", (inner,)):
            return f"({show(inner)})"
        case Call(operator, (operand,)) if operator in _UNARY_POWER:
            return operator + show(operand)
        case Call(operator, (left, right)) if operator in _BINARY_POWER:
            return ("" if operator in _UNSPACED else " ").join([show(left), operator, show(right)])
    arguments = (f"{name} = " * bool(name) + show(arg) for name, arg in zip(node.named, node.args, strict=True))
    return f"{node.function}({', '.join(arguments)})"


def show_number(value: float) -> str:
    """To 15 significant digits, in scientific notation where that is shorter."""
    mantissa, _, exponent = f"{value + 0.0:.14e}".partition("e")
    if not exponent:
        return mantissa.capitalize()
    mantissa = mantissa.rstrip("0").rstrip(".")
    fixed = f"{value + 0.0:.{max(0, len(mantissa.partition('.')[2]) - int(exponent))}f}"
    return min(fixed, f"{mantissa}e{exponent}", key=len)


def names_in(node: Node) -> Iterator[str]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Name):
            yield node.text
        elif isinstance(node, Call):
            waiting += reversed(node.args)


class _Parser:
    """Precedence climbing. The empty token marks the end."""

    def __init__(self, formula: str) -> None:
        self.tokens = [(str(found.lastgroup), found.group(), found.start()) for found in _TOKEN.finditer(formula)]
        self.tokens += [("symbol", "", len(formula))] * 2
        self.position = 0

    def expression(self, floor: int) -> Node:
        node = self._operand()
        while _BINARY_POWER.get(operator := self._peek(), 0) > floor:
            self.position += 1
            # Only ^ groups to the right.
            node = Call(operator, (node, self.expression(_BINARY_POWER[operator] - (operator == "^"))))
        return node

    def expect(self, symbol: str) -> None:
        if self._peek() != symbol:
            raise self._unexpected(repr(symbol) if symbol else "an operator")
        self.position += 1

    def _operand(self) -> Node:
        kind, text, _ = self.tokens[self.position]
        if kind == "symbol" and text not in ("(", *_UNARY_POWER):
            raise self._unexpected("a column, a number or a function")
        self.position += 1
        if kind == "number":
            return Constant(float(text))
        if kind in ("quoted", "text"):
            content = re.sub(r"\\(.)", r"\1", text[1:-1])
            return Name(content) if kind == "quoted" else Constant(content)
        if kind == "name":
            if self._peek() == "(":
                return self._call(text)
            return Constant(_LOGICALS[text]) if text in _LOGICALS else Name(text)
        if text in _UNARY_POWER:
            return Call(text, (self.expression(_UNARY_POWER[text]),))
        inner = self.expression(_BINARY_POWER["~"])
        self.expect(")")
        return Call("(", (inner,))

    def _call(self, function: str) -> Call:
        args: list[Node] = []
        named: list[str] = []
        while not args or self._peek() == ",":
            self.position += 1
            has_name = self.tokens[self.position][0] == "name" and self._peek(1) == "="
            named.append(self._peek() if has_name else "")
            self.position += 2 * has_name
            args.append(self.expression(_BINARY_POWER["~"]))
        self.expect(")")
        return Call(function, tuple(args), tuple(named))

    def _peek(self, ahead: int = 0) -> str:
        text = self.tokens[self.position + ahead][1]
        return "^" if text == "**" else text

    def _unexpected(self, wanted: str) -> InputError:
        _, text, start = self.tokens[self.position]
        return InputError(
            f"Cannot read the formula at character {start + 1}: expected {wanted}, found "
            f"{repr(text) if text else 'its end'}. A formula looks like y ~ x + log(z), with `backticks` around a "
            "column name that has spaces or symbols."
        )
