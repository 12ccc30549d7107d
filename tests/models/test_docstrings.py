"""The API reference is generated from docstrings, so each must describe exactly the parameters that there are."""

import inspect
import re

from bayesparity.models import conjugate, regression
from bayesparity.stats import diagnostics, summary
from bayesparity.stats.law import Law
from bayesparity.tables import read_data


def public():
    found = [read_data, Law]
    found += [getattr(module, name) for module in (conjugate, regression) for name in module.__all__]
    for module in (diagnostics, summary):
        found += [item for item in vars(module).values() if inspect.getmodule(item) is module]
    for item in found:
        if not getattr(item, "__name__", "_").startswith("_"):
            yield item
            if inspect.isclass(item):
                members = inspect.getmembers(item, callable)
                yield from (method for name, method in members if not name.startswith("_"))


def test_every_parameter_is_documented():
    wrong = {}
    for item in public():
        section = (inspect.getdoc(item) or "").partition("Args:\n")[2].partition("\n\n")[0]
        parameters = set(inspect.signature(item).parameters) - {"self"}
        if differing := parameters ^ set(re.findall(r"^    \**(\w+): \S", section, re.MULTILINE)):
            wrong[item.__qualname__] = differing
    assert not wrong
