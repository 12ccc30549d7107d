"""What an R file offers to a check, read by R's parser without running the file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesparity.sides.base import Call
from bayesparity.sides.documents import read_code
from bayesparity.sides.outline import Function, Outline
from bayesparity.sides.params import PREFIX
from bayesparity.sides.r.locate import side_for


def outline(path: Path) -> Outline:
    with side_for("NULL", instrument=_Reader(path.absolute())) as side:
        (answer,) = side.run([Call()])
    assert isinstance(answer.evidence, Outline)
    return answer.evidence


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
        from bayesparity.sides.r.embed import helpers
        from bayesparity.sides.r.statements import parse, with_main_inlined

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
