"""Small edits to one place in the port. Each has a cost, in bits: the rarer the slip that it undoes, the higher."""

import ast
import contextlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bayesparity.instruments.trace.experiments import Form, Observation, Rewrite
from bayesparity.instruments.trace.sites import Span, span
from bayesparity.languages.python.uses import last_name

SCREENED_ONLY = 9.0
"""Edits that cost this much are too many to run the port for, and are only evaluated in place."""
Change = tuple[float, ast.AST, str]

_SYMBOLS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.And: "and", ast.Or: "or",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip
_OTHER_OPERATORS = {
    "+": "- *", "-": "+ /", "*": "/ @ + **", "/": "* // -", "//": "/ %", "%": "//", "**": "*", "@": "*", "&": "|",
    "|": "&", "^": "**", "and": "or", "or": "and", "<": "<= >", "<=": "< >=", ">": ">= <", ">=": "> <=",
    "==": "!= >= <=", "!=": "== >",
}  # fmt: skip
_CONFUSED = """mean median sum nanmean average, sum nansum prod cumsum, std var nanstd, var nanvar, min max,
nanmin nanmax, minimum maximum, max maximum, min minimum,
argmin argmax, idxmin idxmax, log log10 log2 log1p exp, exp expm1, cdf sf pdf,
pdf logpdf, pmf logpmf cdf,
logcdf logsf, cdf logcdf, ppf isf, floor ceil round rint trunc, int round, outer dot inner multiply, cumsum cumprod,
zeros ones, zeros_like ones_like, any all, sort argsort, triu tril, loc iloc, tile repeat, hstack vstack column_stack,
quantile percentile, nanquantile quantile, cov corrcoef, cov corr, count size sum nunique, first last, head tail,
isnan isfinite, isna notna, gamma gammaln, beta betaln, expit logit, trace sum, norm t, ffill bfill, asarray array,
det trace, sqrt square, digamma gammaln, bisect_left bisect_right, cummax cummin, nlargest nsmallest"""
_GROUPS = [group.split() for group in _CONFUSED.split(",")]
_KEYWORDS = {
    r"(nan)?(std|var)|cov|sem|zscore": ("ddof=1", "ddof=0"),
    r"(nan)?(sum|mean|std|var|m(in|ax)|median|prod|quantile|percentile|cumsum)|arg(min|max)|sort|diff|any|all|"
    r"logsumexp|softmax|norm|concatenate|stack|average|repeat|rank(data)?": ("axis=0", "axis=1", "axis=-1"),
    r"sum|mean|std|m(in|ax)|logsumexp": ("keepdims=True", "skipna=False"),
    r"reshape|ravel|flatten": ('order="F"',),
    r"cholesky|solve_triangular|cho_factor": ("lower=True", "lower=False", 'trans="T"'),
    r"cov|corrcoef": ("rowvar=False", "bias=True"),
    r"searchsorted": ('side="right"',),
    r"digitize|cut": ("right=True", "right=False", "include_lowest=True"),
    r"choice|sample": ("replace=False", "replace=True"),
    r"linspace|integers": ("endpoint=False", "endpoint=True"),
    r"sort_values|sort_index|rank": ("ascending=False", 'kind="stable"', 'method="min"', 'method="first"'),
    r"sorted|sort": ("reverse=True",),
    r"groupby|value_counts": ("sort=False", "dropna=False", "observed=False"),
    r"get_dummies": ("drop_first=True", "dtype=float"),
    r"merge|join": ('how="left"', 'how="inner"', 'how="outer"'),
    r"ewm": ("adjust=False",),
    r"rolling": ("center=True", "min_periods=1"),
    r"triu|tril|triu_indices|tril_indices": ("k=1", "k=-1"),
    r"enumerate": ("start=1",),
    r"array|asarray|zeros|full|zeros_like|empty_like|full_like|to_numpy": ("dtype=float",),
    r"ttest_ind": ("equal_var=False",),
}
_TEXTS = [
    group.split() for group in ("left right inner outer", "C F", "average min max first dense", "same full valid")
]
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.ListComp, ast.Constant)
_NUMBER = re.compile(r"(?<![\w.])\d+\.?\d*(?:e-?\d+)?")


@dataclass(frozen=True)
class Candidate:
    cost: float
    site: int
    rewrite: Rewrite


class Source:
    """A file's text by the positions that `ast` gives, whose columns count bytes."""

    def __init__(self, text: str) -> None:
        self.whole, self._bytes = text, text.encode()
        self._starts = [0, 0, *(found.end() for found in re.finditer(b"\n", self._bytes))]

    def limits(self, place: Span) -> tuple[int, int]:
        return self._starts[place[0]] + place[1], self._starts[place[2]] + place[3]

    def text(self, place: Span) -> str:
        return self._bytes[slice(*self.limits(place))].decode()

    def spliced(self, outer: Span, inner: Span, text: str) -> str:
        (start, end), (first, last) = self.limits(outer), self.limits(inner)
        return self._bytes[start:first].decode() + text + self._bytes[last:end].decode()


def candidates(site_number: int, observation: Observation, r_text: str) -> list[Candidate]:
    """`r_text` is R's code, with the statements likeliest to match first."""
    site = observation.sites[site_number]
    source = Source(observation.trace.sources[site.file])
    forms = {place: form for (file, place), form in observation.forms.items() if file == site.file}
    editor = _Editor(source, forms, observation.scopes.get(site_number, {}), r_text)
    found: dict[Rewrite, float] = {}
    for whole, changes in ((site.node, editor.within(site.node, None)), (site.statement, editor.of(site.statement))):
        for cost, node, text in changes:
            is_bare = isinstance(node, ast.Slice | ast.stmt | ast.Tuple) or node is whole
            new = source.spliced(span(whole), span(node), text if is_bare else f"({text})")
            rewrite = Rewrite(site.file, span(whole), new, whole is site.statement)
            if text != source.text(span(node)):
                found[rewrite] = min(cost, found.get(rewrite, cost))
    return sorted((Candidate(cost, site_number, one) for one, cost in found.items()), key=lambda one: one.cost)


class _Editor:
    def __init__(self, source: Source, forms: Mapping[Span, Form], scope: Mapping[str, Form], r_text: str) -> None:
        self._source, self._forms = source, forms
        self._np = next((name for name, form in scope.items() if form == Form("module", (), "numpy")), "")
        self._math = self._np or ("math" if "math" in scope else "")
        self._variables = {name: form for name, form in scope.items() if form.kind in "fib"}
        code = re.sub(r"#.*", "", r_text)
        self._numbers = list(dict.fromkeys(_NUMBER.findall(code)))[:25]
        self._own_numbers = set(map(float, _NUMBER.findall(source.whole)))
        texts = re.findall(r"""["']([\w .-]{1,30})["']|\$(\w+)""", code)
        self._texts = list(dict.fromkeys(quoted or field for quoted, field in texts))[:20]

    def _text(self, node: ast.AST) -> str:
        return self._source.text(span(node))

    def _atom(self, node: ast.AST) -> str:
        return self._text(node) if isinstance(node, _ATOMS) else f"({self._text(node)})"

    def _form(self, node: ast.AST) -> Form:
        if isinstance(node, ast.Constant):
            return Form({int: "i", float: "f"}.get(type(node.value), ""))
        return self._forms.get(span(node), Form(""))

    def _with(self, node: ast.AST, part: ast.AST, text: str) -> str:
        return self._source.spliced(span(node), span(part), text)

    def of(self, statement: ast.stmt) -> Iterator[Change]:
        """The edits to a statement that are not to its value."""
        match statement:
            case ast.AugAssign(target, operator, value):
                symbol = _SYMBOLS.get(type(operator), "")
                for other in ("", *_OTHER_OPERATORS.get(symbol, "").split()[:1]):
                    yield 1.5, statement, f"{self._text(target)} {other}= {self._text(value)}"
                yield 2, statement, f"{self._text(target)} = {self._text(target)} {symbol} {self._atom(value)}"
            case ast.Assign([ast.Tuple(targets) as whole], _):
                yield from ((2, whole, self._swapped(whole, a, b)) for a, b in itertools.combinations(targets, 2))
            case ast.Assign([target], value):
                yield 2.5, statement, f"{self._text(target)} += {self._text(value)}"
        for target in getattr(statement, "targets", [getattr(statement, "target", None)]):
            if isinstance(target, ast.Subscript) and not isinstance(statement, ast.For):
                yield from (change for change in self.within(target.slice, target) if change[0] < SCREENED_ONLY)

    def within(self, node: ast.AST, parent: ast.AST | None) -> Iterator[Change]:
        if isinstance(node, ast.JoinedStr):
            return
        if isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store):
            yield from self._by_syntax(node)
            if getattr(parent, "func", None) is not node:
                yield from self._by_form(node, parent)
        for child in ast.iter_child_nodes(node):
            yield from self.within(child, node)

    def _swapped(self, node: ast.AST, first: ast.AST, second: ast.AST) -> str:
        (start, _), (a, b), (c, d) = (self._source.limits(span(one)) for one in (node, first, second))
        text = self._text(node).encode()
        a, b, c, d = a - start, b - start, c - start, d - start
        return (text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]).decode()

    def _operators(self, node: ast.AST, left: ast.AST, operator: ast.AST, right: ast.AST) -> Iterator[Change]:
        symbol = _SYMBOLS.get(type(operator), "")
        for rank, other in enumerate(_OTHER_OPERATORS.get(symbol, "").split()):
            yield 0.5 + 1.5 * rank, node, f"{self._atom(left)} {other} {self._atom(right)}"
        if symbol in ("-", "/", "@", "//"):
            yield 2, node, f"{self._atom(right)} {symbol} {self._atom(left)}"
        yield 2 if isinstance(right, ast.Constant) else 3, node, self._text(left)
        yield 3, node, self._text(right)

    def _by_syntax(self, node: ast.expr) -> Iterator[Change]:
        atom, text = self._atom, self._text
        match node:
            case ast.BinOp(left, operator, right):
                yield from self._operators(node, left, operator, right)
                yield from self._regrouped(node, left, _SYMBOLS.get(type(operator), ""), right)
                if isinstance(operator, ast.Mult | ast.MatMult) and self._np and self._form(right).shape:
                    yield 3, node, f"{self._np}.outer({text(left)}, {text(right)})"
            case ast.Compare(left, [operator], [ast.Attribute(attr="nan")]):
                yield 0, node, f"{'~' * isinstance(operator, ast.NotEq)}{self._np}.isnan({text(left)})"
            case ast.Compare(left, [operator], [right]) | ast.BoolOp(operator, [left, right]):
                yield from self._operators(node, left, operator, right)
            case ast.UnaryOp(_, operand):
                yield 1.5, node, text(operand)
            case ast.IfExp(_, body, orelse):
                yield 2, node, self._swapped(node, body, orelse)
            case ast.Constant(bool(value)):
                yield 0.5, node, str(not value)
            case ast.Constant(str(value)):
                others = [one for group in _TEXTS if value in group for one in group]
                yield from ((1 if other in others else 3, node, f'"{other}"') for other in (*others, *self._texts))
            case ast.Constant(int(value) | float(value)):
                near = (value + 1, value - 1, -value) if isinstance(value, int) else (1 - value, 2 * value, value / 2)
                yield from ((1 + 2 * (rank == 2), node, f"{one:.12g}") for rank, one in enumerate(near))
                yield from ((5 if float(one) in self._own_numbers else 1.5, node, one) for one in self._numbers)
                yield 4, node, f"{value:.1f}" if isinstance(value, int) else str(value)
            case ast.Slice(lower, upper, step):
                low, high, by = (text(part) if part else "" for part in (lower, upper, step))
                by = f":{by}" if by else ""
                others = [f":{high}{by}", f"{low}:{by}", f"{high}:{low}{by}", f"{low}:{high}", f"{low or 1}:{high}{by}"]
                others += [f"{low}:{high or -1}{by}", f"-{high}:" if high and not low else ":"]
                yield from ((2.5, node, other) for other in others)
            case ast.Tuple(items) | ast.List(items):
                yield from ((2, node, self._swapped(node, a, b)) for a, b in itertools.pairwise(items[:4]))
            case ast.Subscript(holder, _):
                yield 3, node, text(holder)
            case ast.Attribute(holder, "T" | "values"):
                yield 1.5, node, text(holder)
            case ast.Call():
                yield from self._of_call(node)
        name = last_name(node)
        for other in dict.fromkeys(one for group in _GROUPS if name in group for one in group):
            if isinstance(node, ast.Attribute):
                yield 2, node, f"{atom(node.value)}.{other}"
            elif not self._form(node).kind:
                yield 2.5, node, other

    def _regrouped(self, node: ast.AST, left: ast.AST, symbol: str, right: ast.AST) -> Iterator[Change]:
        """Brackets that were left out, or put in the wrong place."""
        atom = self._atom
        if isinstance(left, ast.BinOp):
            inner = _SYMBOLS.get(type(left.op))
            yield 2.5, node, f"{atom(left.left)} {inner} ({atom(left.right)} {symbol} {atom(right)})"
        if isinstance(right, ast.BinOp):
            inner = _SYMBOLS.get(type(right.op))
            yield 2.5, node, f"({atom(left)} {symbol} {atom(right.left)}) {inner} {atom(right.right)}"

    def _of_call(self, call: ast.Call) -> Iterator[Change]:
        name, text = last_name(call.func), self._text
        arguments: Sequence[ast.AST] = [*call.args, *call.keywords]
        written = [text(argument) for argument in arguments]

        def with_arguments(new: Sequence[str]) -> str:
            return f"{text(call.func)}({', '.join(new)})"

        given = {keyword.arg for keyword in call.keywords}
        for pattern, options in _KEYWORDS.items():
            for option in options if re.fullmatch(pattern, name) else ():
                if option.partition("=")[0] not in given:
                    added = self._with(call, arguments[-1], f"{written[-1]}, {option}") if arguments else ""
                    yield 1 + option.startswith(("keep", "skip", "dtype")), call, added or with_arguments([option])
        for at, argument in enumerate(arguments):
            if isinstance(argument, ast.keyword) or at == len(call.args) - 1 > 0:
                yield 1.5, call, with_arguments(written[:at] + written[at + 1 :])
            if isinstance(argument, ast.keyword) and argument.arg in ("loc", "scale"):
                other = "loc" if argument.arg == "scale" else "scale"
                yield 2, call, self._with(call, argument, f"{other}={text(argument.value)}")
        if len(call.args) > 1:
            yield 2.5, call, self._with(call, call.args[-1], f"scale={text(call.args[-1])}")
        values = [*call.args, *(keyword.value for keyword in call.keywords)]
        for first, second in itertools.combinations(values[:4], 2):
            with contextlib.suppress(UnicodeError):
                yield 2.5, call, self._swapped(call, first, second)
        if call.args:
            yield 2, call, text(call.args[0])
        if isinstance(call.func, ast.Attribute) and self._form(call.func.value).kind not in ("", "g"):
            yield 2.5, call, text(call.func.value)
        if name == "range" and len(call.args) == 1:
            yield 2, call, with_arguments(["1", *written])

    def _by_form(self, node: ast.expr, parent: ast.AST | None) -> Iterator[Change]:
        form, atom, text, np = self._form(node), self._atom(node), self._text(node), self._np
        if form.kind not in ("f", "i", "b"):
            yield from [(3, node, f"sorted({text})")] if form.shape else []
            return
        # A slip is likelier in a whole value or argument than in a piece of a formula.
        extra = 0.0 if parent is None or isinstance(parent, ast.Call | ast.keyword | ast.Subscript | ast.Slice) else 1.0
        if isinstance(node, ast.Name | ast.Attribute | ast.Constant):
            for name, other in self._variables.items():
                if other.shape == form.shape and (other.kind == "b") == (form.kind == "b"):
                    is_alike = isinstance(node, ast.Constant) or not _share_a_word(name, text)
                    yield (
                        1.5 + 2.5 * is_alike + (other.kind != form.kind) + 2 * isinstance(node, ast.Constant),
                        node,
                        name,
                    )
        if isinstance(node, ast.Constant):
            return
        is_list = form.holder in ("list", "tuple", "range")
        if form.kind == "b":
            yield 3, node, f"~{atom}" if form.shape else f"not {atom}"
        elif not is_list:
            for new in (f"{atom} + 1", f"{atom} - 1"):
                is_indexed = isinstance(parent, ast.Subscript) and parent.value is node
                yield (1 if form.kind == "i" else 4.5) + extra + 2 * is_indexed, node, new
            root = f"{self._math}.sqrt({text})" if self._math else f"{atom} ** 0.5"
            for new in (root, f"{atom}**2", f"1 / {atom}"):
                yield 2.5 + extra + (form.kind == "i"), node, new
            logs = [f"{self._math}.{function}({text})" for function in ("log", "exp")] if self._math else []
            for new in (f"-{atom}", f"{atom} / 2", f"2 * {atom}", f"1 - {atom}", f"abs({text})", *logs):
                yield 4 + extra, node, new
            for name, other in self._variables.items():
                if other.kind != "b" and other.holder != "list":
                    for new in (f"{atom} + {name}", f"{atom} - {name}", f"{atom} * {name}", f"{atom} / {name}"):
                        yield (7 if not other.shape else SCREENED_ONLY) + extra, node, new
            for number in self._numbers[:8]:
                yield from ((SCREENED_ONLY, node, f"{atom} {symbol} {number}") for symbol in "+-*/")
        if form.shape:
            yield from self._of_array(node, form, np, parent)

    def _of_array(self, node: ast.expr, form: Form, np: str, parent: ast.AST | None) -> Iterator[Change]:
        atom, text = self._atom(node), self._text(node)
        is_alias = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        if is_alias:
            yield 1 if parent is None else 3, node, f"{atom}.copy()"
        yield 3, node, f"{atom}[::-1]"
        yield from ((4.5, node, f"{atom}{part}") for part in ("[1:]", "[:-1]"))
        if form.holder in ("list", "tuple", "range"):
            yield 3.5, node, f"sorted({text})"
            return
        if form.kind == "i":
            yield 4, node, f"{atom}.astype(float)"
        if form.holder in ("Series", "DataFrame"):
            methods = ("to_numpy()", "dropna()", "sort_index()", "reset_index(drop=True)", "fillna(0)", "cumsum()")
            yield from ((3.5, node, f"{atom}.{method}") for method in methods)
        if len(form.shape) == 2:
            yield 1.5, node, f"{atom}.T"
            yield 4.5, node, f"{atom}[:, ::-1]"
        if np and len(form.shape) == 2 and form.shape[0] == form.shape[1]:
            functions = ("linalg.inv", "linalg.cholesky", "diag")
            yield from ((3.5, node, f"{np}.{function}({text})") for function in functions)
        if np and len(form.shape) == 1:
            yield from ((4.5, node, f"{np}.{function}({text})") for function in ("sort", "cumsum", "diag", "argsort"))
            yield from (
                (4.5, node, new) for new in (f"{atom}[:, None]", f"{atom} / {atom}.sum()", f"{atom} - {atom}.mean()")
            )


def _share_a_word(first: str, second: str) -> bool:
    words = [set(re.findall(r"[a-z]+", name.lower())) - {"self"} for name in (first, second)]
    return bool(words[0] & words[1]) or first[:-1] == second[:-1]


def tidied(rewrite: Rewrite, original: str) -> Rewrite:
    """Without the brackets that the edit added and does not need."""

    def tree(text: str) -> str:
        with contextlib.suppress(SyntaxError):
            return ast.dump(ast.parse(text if rewrite.is_statement else f"({text}\n)"))
        return ""

    text, meaning = rewrite.text, tree(rewrite.text)
    while True:
        opened: list[int] = []
        for at, character in enumerate(text):
            opened += [at] * (character == "(")
            if character == ")" and opened:
                start = opened.pop()
                shorter = text[:start] + text[start + 1 : at] + text[at + 1 :]
                is_authors = text[start : at + 1] in original and f"({text[start : at + 1]})" not in text
                if tree(shorter) == meaning and not is_authors and "\n" not in text[start:at]:
                    text = shorter
                    break
        else:
            return rewrite._replace(text=text)
