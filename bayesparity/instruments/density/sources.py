"""What is read from the text of a JAGS or Stan model: only its lines and hints, never its meaning."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from bayesparity.instruments.density.model import Floats, Place

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*|#(?!include)[^\n]*", re.DOTALL)
_INDEX = r"\s*(?:\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\s*"


def blanked(found: re.Match[str]) -> str:
    """Nothing but its line ends, so that later lines keep their numbers."""
    return "\n" * found[0].count("\n")


@dataclass(frozen=True)
class ModelText:
    text: str
    place_of: Callable[[int], Place]
    """Where the user finds a line of it."""

    @property
    def code(self) -> str:
        return _COMMENT.sub(blanked, self.text)

    def places(self, names: Collection[str]) -> dict[str, Place]:
        """A name's distribution, or else its assignment, or else its first mention."""
        code, places = self.code, {}
        for name in names:
            word = rf"(?<![\w.]){re.escape(name)}(?![\w.])"
            forms = (rf"{word}{_INDEX}\)?\s*~", rf"_lu?p[dm]f\(\s*{word}", rf"{word}{_INDEX}\)?\s*(<-|=)", word)
            if found := next(filter(None, (re.search(form, code) for form in forms)), None):
                places[name] = self.place_of(code.count("\n", 0, found.start()) + 1)
        return places

    def distributions(self, name: str) -> set[str]:
        return set(re.findall(rf"(?<![\w.]){re.escape(name)}{_INDEX}~\s*([\w.]+)", self.code))

    def truncations(self, data: Mapping[str, Floats]) -> dict[str, tuple[float, float]]:
        """Those whose bounds are plain numbers."""

        def bound(text: str, absent: float) -> float:
            return float(data[text].item() if text in data else text or absent)

        found = {}
        form = rf"([\w.]+){_INDEX}~[^~;]*?\)\s*T\s*[(\[]\s*([^,()\[\]]*?)\s*,\s*([^,()\[\]]*?)\s*[)\]]"
        for name, lower, upper in re.findall(form, self.code):
            try:
                found[name] = bound(lower, -np.inf), bound(upper, np.inf)
            except ValueError:
                continue
        return found
