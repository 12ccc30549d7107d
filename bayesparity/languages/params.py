"""The `params` in the header of an R Markdown or Quarto document, as the R code that knitting would amount to."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bayesparity.errors import SuiteError

PREFIX = ".params."
"""Each parameter is first assigned to a variable of its own, so that an argument can replace it."""

_HEADER = re.compile(r"\s*---[ \t]*\n(?:(?!---).*\n)*?(params:.*\n(?:(?:[ \t#].*)?\n)*)")
_R_CODE_TAGS = ("!r", "!expr")
_SPECIAL_NUMBERS = {"inf": "Inf", "-inf": "-Inf", "nan": "NaN"}


def params_code(text: str, name: str) -> Iterator[tuple[int, str]]:
    """Lines of R, each with the number of the header's line that it stands for."""
    if not (header := _HEADER.match(text)):
        return
    import yaml

    first_line = text.count("\n", 0, header.start(1)) + 1
    try:
        root: Any = yaml.compose(header[1], yaml.SafeLoader)
        ((_, params),) = root.value
        lines: dict[int, list[str]] = {}
        items = []
        for key, node in params.value if params.id == "mapping" else ():
            if node.id == "mapping":
                node = next((inner for label, inner in node.value if label.value == "value"), node)
            variable = _name(PREFIX + key.value)
            line = first_line + key.start_mark.line
            lines.setdefault(line, []).append(f"{variable} <- {_r_value(node)}")
            items.append(f"{_name(key.value)} = {variable}")
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        problem = getattr(error, "problem", error)
        raise SuiteError(f"{name}:{first_line}: cannot read the header's `params` ({problem}).") from error
    if lines:
        lines[max(lines)].append(f"params <- list({', '.join(items)})")
    yield from ((line, "; ".join(statements)) for line, statements in lines.items())


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _name(name: str) -> str:
    return name if re.fullmatch(r"\.?[A-Za-z][\w.]*", name) else "`" + _string(name)[1:-1].replace("`", "\\`") + "`"


def _r_value(node: Any) -> str:
    import yaml

    if node.id == "mapping":
        return "list(" + ", ".join(f"{_string(key.value)} = {_r_value(item)}" for key, item in node.value) + ")"
    if node.id == "sequence":
        kinds = {item.tag if item.id == "scalar" else None for item in node.value}
        return f"{'c' if len(kinds) == 1 and None not in kinds else 'list'}({', '.join(map(_r_value, node.value))})"
    if node.tag in _R_CODE_TAGS:
        return f"{{{'; '.join(node.value.splitlines())}}}"
    match yaml.SafeLoader("").construct_object(node):
        case None:
            return "NULL"
        case bool(value):
            return str(value).upper()
        case int(value):
            return f"{value}L"
        case float(value):
            return _SPECIAL_NUMBERS.get(repr(value), repr(value))
    return _string(node.value)
