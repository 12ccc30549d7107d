"""The instrument that notes which of R's functions and branches run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesparity.core.hashing import relative_name
from bayesparity.instruments.coverage.reached import NAME, Point, Reached
from bayesparity.languages.r.text import read_lines

_FIELDS = 5


@dataclass(frozen=True)
class Signature:
    """What R's code shows of the values that matter to it."""

    numbers: tuple[float, ...]
    """The constants in its conditions."""
    defaults: Mapping[str, Any]
    """By parameter, where that is a constant. A list of texts is a list of options."""
    texts: Mapping[str, tuple[str, ...]]
    """By parameter, those that it is tested against."""


class Branches:
    """Each answer's evidence is a Reached. A call with any payload gets the code's Signature instead."""

    name = NAME

    def install(self, runtime: Any) -> None:
        code = Path(__file__).with_suffix(".R").read_text(encoding="utf-8")
        self._functions = runtime.evaluate(code, package=runtime.setup.target.module)
        self._points: list[Point] = []

    def start(self, runtime: Any, payload: Any) -> None:
        self._wants_signature = payload is not None

    def stop(self, runtime: Any) -> Reached | Signature:
        if self._wants_signature:
            return self._signature(runtime)
        fields, hit = (
            one.data.tolist() for one in runtime.from_r(runtime.evaluate("f$take()", f=self._functions)).items
        )
        told, sources = len(self._points), dict[str, str]()
        for start in range(0, len(fields), _FIELDS):
            file, line, function, kind, text = fields[start : start + _FIELDS]
            if (path := Path(file)).is_absolute() and path.is_file():
                file = relative_name(path, runtime.setup.target.folder)
                sources[file] = sources.get(file) or "\n".join(read_lines(path))
            place = sum((one.file, one.line, one.function) == (file, int(line), function) for one in self._points)
            self._points.append(Point(file, int(line), function, kind, text, place))
        return Reached(frozenset(self._points[told:]), frozenset(self._points[int(n) - 1] for n in hit), sources)

    def _signature(self, runtime: Any) -> Signature:
        found = runtime.evaluate("f$signature(name)", f=self._functions, name=runtime.setup.target.function)
        numbers, flags, defaults, texts = runtime.from_r(found).items
        values = {name: item.data.tolist() for name, item in zip(defaults.names, defaults.items, strict=True)}
        values = {name: [bool(one) for one in value] if name in flags.data else value for name, value in values.items()}
        return Signature(
            tuple(numbers.data.tolist()),
            {name: value[0] if len(value) == 1 else value for name, value in values.items()},
            {name: tuple(item.data.tolist()) for name, item in zip(texts.names, texts.items, strict=True)},
        )
