import contextlib
from pathlib import Path

import pytest

from bayesparity.checks import calibration, sequential
from bayesparity.checks.context import Context, Matching, Sides
from bayesparity.sides.base import Setup, Target
from bayesparity.sides.live import LiveSide

HERE = Path(__file__).parent


def run(module, *, r=None, python=None, args=None, seed=0, wrap=lambda side: side, **keys):
    """One check. Code is a callable, or "file:function" in this folder; `wrap` is applied to each side in R."""
    matching = Matching(**{key: keys.pop(key) for key in ("rename", "ignore", "draw_axis", "burn_in") if key in keys})
    codes = {"R": r, "Python": python} | {key: keys.pop(key) for key in module.Options.helper_keys if key in keys}
    options = module.Options(**keys)

    def side(label, code):
        if callable(code):
            target = Target("python", HERE, callable=code)
        else:
            file, function = code.split(":")
            target = Target("r" if file.endswith(".R") else "python", HERE, HERE / file, function=function)
        live = stack.enter_context(LiveSide(Setup(label, target, args or {}, options.varying(), seed)))
        return wrap(live) if target.language == "r" else live

    with contextlib.ExitStack() as stack:
        sides = {label: side(label, code) for label, code in codes.items() if code}
        return module.check(
            Sides(sides.pop("R", None), sides.pop("Python", None), sides), options, Context(seed, matching=matching)
        )


@pytest.fixture
def calibrate():
    return lambda **keys: run(calibration, **keys)


@pytest.fixture
def in_pieces():
    return lambda **keys: run(sequential, **keys)
