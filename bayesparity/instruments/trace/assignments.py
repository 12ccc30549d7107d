"""The instrument that notes every assignment in R's code."""

from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.hashing import relative_name
from bayesparity.instruments.trace.trace import PARTS, Series, Trace
from bayesparity.languages.r.text import read_lines


class Assignments:
    """Each answer's evidence is a Trace."""

    name = "trace"

    def __init__(self, most_numbers: int, with_parts: bool) -> None:
        self.most_numbers, self.with_parts = most_numbers, with_parts

    def install(self, runtime: Any) -> None:
        self._functions = runtime.evaluate(Path(__file__).with_suffix(".R").read_text(encoding="utf-8"))

    def start(self, runtime: Any, payload: Any) -> None:
        room = float(self.most_numbers)
        runtime.evaluate("trace$start(room, room / 10, parts)", trace=self._functions, room=room, parts=self.with_parts)

    def stop(self, runtime: Any) -> Trace:
        places = runtime.from_r(runtime.evaluate("trace$stop()", trace=self._functions))
        series, sources = [], dict[str, str]()
        for key, place in zip(places.names, places.items, strict=True):
            file, line, name = key.split("\r")
            numbers, sizes, times = (getattr(item, "data", np.empty(0)) for item in place.items)
            if len(times) and (path := Path(file)).is_file():
                shown = relative_name(path, runtime.setup.target.folder)
                sources[shown] = sources.get(shown) or "\n".join(read_lines(path))
                series.append(Series(shown, int(line), name, numbers, np.cumsum(sizes).astype(int), times.astype(int)))
        series.sort(key=lambda one: one.times[0])
        parts = getattr(runtime.from_r(runtime.evaluate("trace$parts()", trace=self._functions)), "data", np.empty(0))
        if parts.size:
            series.append(Series.of("", 0, PARTS, parts))
        return Trace(tuple(series), dict(sorted(sources.items())))
