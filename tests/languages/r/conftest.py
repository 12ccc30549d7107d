import textwrap

import pytest

from bayesparity.core.side import Call, Setup, Target
from bayesparity.workers.live import LiveSide


class RSide(LiveSide):
    def answer(self, run=0, **args):
        (answer,) = self.run([Call(run, args)])
        return answer

    def value(self, run=0, **args):
        answer = self.answer(run, **args)
        assert answer.error is None
        return answer.value

    def numbers(self, run=0, **args):
        """The one array that the code returns, or the script's first output, as a list."""
        value = self.value(run, **args)
        return (value.items[0] if hasattr(value, "items") else value).data.tolist()

    def watched(self):
        """What a recording would watch, besides the start-up files."""
        return [name for name in self.describe().source.hashes if not name.endswith((".Rprofile", ".Renviron"))]

    def notes(self, kind):
        return {note.line: note.text for note in self.describe().notes if note.kind == kind}


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def r(tmp_path, write):
    """Makes a side from the text of a file, from `code`, or from both."""
    sides = []

    def r(text=None, *, name="ref.R", args=None, varying=(), timeout=120, lanes=1, instruments=(), **target):
        if text is not None:
            target["path"] = write(name, text)
        setup = Setup("R", Target("r", tmp_path, **target), args or {}, varying, 0, timeout, instruments)
        sides.append(RSide(setup, lanes))
        return sides[-1]

    yield r
    for side in sides:
        side.close()
