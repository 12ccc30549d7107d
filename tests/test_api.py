import inspect
import re
import runpy
from pathlib import Path

REFERENCE = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "generate_api.py"))


def test_the_reference_is_current():
    assert REFERENCE["PAGE"].read_text(encoding="utf-8") == REFERENCE["page"](), "Run `make docs`."


def test_every_public_parameter_is_documented():
    undocumented = [
        f"{name}({parameter.name})"
        for name, item in REFERENCE["public_objects"]()
        for parameter in REFERENCE["parameters"](item)
        if not re.search(rf"(?m)^    [*\w, ]*\b{parameter.name}\b[\w, ]*: ", inspect.getdoc(item) or "")
    ]
    assert undocumented == []
