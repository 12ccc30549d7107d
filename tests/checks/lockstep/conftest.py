import itertools
import textwrap
from contextlib import contextmanager

import pytest

from bayesparity.checks import lockstep
from bayesparity.core.check import Context, Matching, Sides
from bayesparity.core.side import Setup, Target
from bayesparity.report.sentences import worded
from bayesparity.workers.live import LiveSide


@contextmanager
def _opened(r, python, args=None):
    with (
        LiveSide(Setup("R", r, args or {}, timeout=120)) as reference,
        LiveSide(Setup("Python", python, args or {}, timeout=120)) as port,
    ):
        yield Sides(reference, port)
        # As in a suite, this has the host import SciPy once for the workers to come.
        port.describe()


@pytest.fixture
def opened():
    return _opened


@pytest.fixture
def written(tmp_path):
    """Targets for the body of an R function `f` and a Python one, whose first lines are line 2 of ref.R and port.py."""
    folders = (tmp_path / str(i) for i in itertools.count())

    def write(r, python, parameters="rng", top=""):
        folder = next(folders)
        folder.mkdir()
        (folder / "ref.R").write_text("f <- function() {\n" + textwrap.dedent(r).strip() + "\n}\n")
        if callable(python):
            return Target("r", folder, folder / "ref.R", function="f"), Target("python", folder, callable=python)
        body = textwrap.indent(textwrap.dedent(python).strip(), "    ")
        (folder / "port.py").write_text(f"def f({parameters}):\n{body}\nimport numpy as np\n{textwrap.dedent(top)}\n")
        return tuple(
            Target(*each, function="f")
            for each in (("r", folder, folder / "ref.R"), ("python", folder, folder / "port.py"))
        )

    return write


@pytest.fixture
def check(written):
    def run(r, python, parameters="rng", top="", how=lockstep.check, matching=None, **options):
        with _opened(*written(r, python, parameters, top)) as sides:
            return worded(how(sides, lockstep.Options(**options), Context(matching=matching or Matching())))

    return run
