"""What an R file offers to a check, read by R's parser without running the file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesparity.core.side import Call
from bayesparity.languages.documents import read_code
from bayesparity.languages.outline import Function, Outline
from bayesparity.languages.params import PREFIX
from bayesparity.languages.r.installation import side_for


def outline(path: Path) -> Outline:
    with side_for("NULL", instruments=(_Reader(path.absolute()),)) as side:
        (answer,) = side.run([Call()])
    found: Outline = answer.evidence[_Reader.name]
    return found


@dataclass
class _Reader:
    """An instrument, because only a worker has R's parser."""

    path: Path
    name: str = "outline"

    def install(self, runtime: Any) -> None:
        pass

    def start(self, runtime: Any, payload: Any) -> None:
        pass

    def stop(self, runtime: Any) -> Outline:
        from bayesparity.languages.r.embed import helpers
        from bayesparity.languages.r.statements import parse, with_main_inlined

        functions: dict[str, Function] = {}
        constant: dict[str, bool] = {}
        counters: set[str] = set()
        for statement in with_main_inlined(parse(read_code(self.path, "r"), self.path, self.path.name)):
            if statement.is_definition:
                parts = helpers["outline_function"](statement.handle)
                parameters, required, outputs = (tuple(name for name in part if name != "...") for part in parts)
                functions |= {n: Function(n, parameters, required, outputs, statement.line) for n in statement.assigns}
            elif statement.calls not in ("rm", "remove"):
                literal = bool(statement.assigns) and helpers["assigns_constant"](statement.handle)[0]
                for name in sorted(statement.facts[0].changes, key=statement.text.find):
                    constant[name] = constant.pop(name, True) and literal
                counters.update(helpers["loop_counters"](statement.handle))
        inputs = tuple(name.removeprefix(PREFIX) for name in constant if constant[name])
        variables = tuple(name for name in constant if not constant[name] and name not in counters)
        return Outline(tuple(functions.values()), inputs, variables)
