"""Follows docs/guide.md as a reader would, on a copy of the examples."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bayesparity as bp

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
*WORKED, LAST = GUIDE.split("\n## ")[1:]
SECTIONS = dict(zip(["shrinkage", "change-point", "dose-response"], WORKED, strict=True))


def blocks(section):
    return re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)


def pattern(line):
    """`...` stands for any text. Numbers that depend on the random streams may be any number."""
    pieces = re.split(r"(\.\.\.|\d+\.\d{3,}|\d+(?= runs| of 200)|(?<=≤ )\d+)", line.strip())
    return "".join(
        re.escape(piece) if place % 2 == 0 else ".*" if piece == "..." else r"[\d.]+"
        for place, piece in enumerate(pieces)
    )


def run_console(text, folder):
    """Runs the block's command, holds it to the output shown, and returns the exit code."""
    lines = [line for line in text.splitlines() if not line.startswith("$ cd ")]
    arguments = shlex.split(lines[0].removeprefix("$ bayesparity "))
    done = subprocess.run(
        [sys.executable, "-m", "bayesparity", *arguments], cwd=folder, capture_output=True, encoding="utf-8"
    )
    for line in lines[1:]:
        assert re.search(pattern(line), done.stdout), f"The guide shows\n{line}\nbut the output is\n{done.stdout}"
    return done.returncode


def apply_diff(text, port):
    source = port.read_text()
    for old, new in re.findall(r"^-(.*\n)\+(.*\n)", text, re.MULTILINE):
        source = source.replace(old, new)
    port.write_text(source)


@pytest.mark.parametrize("name", SECTIONS)
@pytest.mark.slow
def test_the_guide_finds_and_fixes_the_bug(name, tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESPARITY_LOCATE", "60" if name == "shrinkage" else "0")
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    exit_codes = []
    for language, text in blocks(SECTIONS[name]):
        if language == "console":
            exit_codes.append(run_console(text, folder))
        elif language == "diff":
            apply_diff(text, folder / "port.py")
        else:
            assert text in (folder / {"toml": "suite.toml", "text": "table.txt"}[language]).read_text()
    assert (1 in exit_codes, exit_codes[-1]) == (True, 0)
    assert (folder / "port.py").read_text() == (folder / "mended.py").read_text()


def test_the_closing_test_passes_the_mended_port_and_catches_the_bug(monkeypatch):
    ((_, code),) = blocks(LAST)
    monkeypatch.chdir(ROOT / "examples" / "shrinkage")
    monkeypatch.syspath_prepend(".")

    def run(module):
        scope = {}
        exec(code.replace("mended", module), scope)
        try:
            scope["test_shrink_equals_the_original"]()
        finally:
            del sys.modules[module]

    run("mended")
    with pytest.raises(bp.ParityError, match="tau2"):
        run("port")


def test_the_table_is_what_the_original_prints():
    folder = ROOT / "examples" / "dose-response"
    printed = subprocess.run(["Rscript", "original.R"], cwd=folder, capture_output=True, text=True, check=True).stdout
    assert printed == (folder / "table.txt").read_text()
