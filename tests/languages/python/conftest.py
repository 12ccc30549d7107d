import textwrap

import pytest

from bayesparity.core.side import Call, Setup, Target
from bayesparity.workers.live import LiveSide


class Probe(LiveSide):
    def answers(self, *runs, **args):
        return list(self.run([Call(run, args) for run in runs or (0,)]))

    def result(self, run=0, **args):
        """The value as plain lists and dicts."""
        (value,) = self.values([Call(run, args)])
        return plain(value)

    def notes(self, kind):
        return [(note.line, note.text) for note in self.describe().notes if note.kind == kind]


def plain(value):
    if hasattr(value, "data"):
        return value.data.tolist()
    items = [plain(item) for item in value.items]
    return dict(zip(value.names, items, strict=True)) if any(value.names) else items


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def write(folder):
    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    return write


@pytest.fixture
def side(folder, write):
    """Opens a side on the given source. Unless told otherwise it calls the function `f` in port.py."""
    opened = []

    def side(source=None, name="port.py", args=None, varying=(), lanes=1, instruments=(), **target):
        if source is not None:
            target["path"] = write(name, source)
        if not {"outputs", "code", "callable"} & set(target):
            target.setdefault("function", "f")
        setup = Setup("Python", Target("python", folder, **target), args or {}, varying, 0, 60, instruments)
        opened.append(Probe(setup, lanes))
        return opened[-1]

    yield side
    for probe in opened:
        probe.close()
