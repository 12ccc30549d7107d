"""What an R file offers to a check, read by R's parser without running the file."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesparity.core.side import Call
from bayesparity.languages.outline import Function, Outline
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

        statements = runtime.reporter.loaded(runtime.reporter.read(helpers["outline_file"](str(self.path))))
        functions: dict[str, Function] = {}
        constant: dict[str, bool] = {}
        settings: dict[str, int] = {}
        counters: set[str] = set()
        feeding: set[str] = set()
        for record in statements.items:
            texts = (tuple(name for name in item.data.tolist() if name != "...") for item in record.items)
            found = defaultdict(tuple, zip(record.names, texts, strict=True))
            for name in found["defines"]:
                line = int(found["line"][0])
                functions[name] = Function(name, found["parameters"], found["required"], found["outputs"], line)
            for name in found["changes"]:
                constant[name] = constant.pop(name, True) and name in found["constant"]
            settings |= dict(zip(found["settings"], map(int, found["values"]), strict=False))
            counters.update(found["counters"])
            # What a loop sets may be only its workspace.
            feeding.update(found["changes"] if found["counters"] else ())
            if found["changes"] or found["defines"]:
                feeding.update(set(found["reads"]) - set(found["changes"]))
        inputs = tuple(name for name in constant if constant[name])
        variables = tuple(name for name in constant if not constant[name] and name not in counters)
        results = tuple(name for name in variables if name not in feeding)
        return Outline(tuple(functions.values()), inputs, variables, results, settings)
