"""The cells of a Jupyter notebook, and the Python chunks of a Quarto document. R's chunks are knitr's to read."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesparity.core.side import Language
from bayesparity.errors import SuiteError

DOCUMENT_SUFFIXES = (".ipynb", ".qmd")
_FENCED = re.compile(r"^(`{3,})([^`\n]*)\n(.*?)^\1`*[ \t]*$", re.MULTILINE | re.DOTALL)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---", re.MULTILINE | re.DOTALL)
_OPTIONS = re.compile(r"(?:#\|.*\n?)*")


@dataclass(frozen=True)
class Chunk:
    line: int
    """The file's own line number of its first line. In a notebook, lines are counted through the code cells."""
    text: str


def read_chunks(path: Path, language: Language) -> list[Chunk]:
    """The code in `language` that rendering the document would run."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise SuiteError(f"Cannot read {path}: {getattr(error, 'strerror', 'it is not UTF-8 text')}.") from error
    chunks = list(_cells(path, text, language) if path.suffix.lower() == ".ipynb" else _python_chunks(path, text))
    if not chunks:
        raise SuiteError(f"{path.name} has no {language.title()} code to run.")
    return chunks


def join_chunks(chunks: list[Chunk]) -> str:
    """One program, with blank lines between the chunks so that each keeps its line numbers."""
    lines: list[str] = []
    for chunk in chunks:
        lines += [""] * (chunk.line - 1 - len(lines))
        lines += chunk.text.removesuffix("\n").split("\n")
    return "\n".join(lines) + "\n"


def _yaml(path: Path, text: str) -> dict[str, Any]:
    if not text:
        return {}
    import yaml

    try:
        options = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise SuiteError(
            f"{path.name} has options that are not valid YAML: {getattr(error, 'problem', '')}."
        ) from error
    return options if isinstance(options, dict) else {}


def _runs(path: Path, code: str, default: str = "true") -> bool:
    options = _OPTIONS.match(code)
    return (
        str(_yaml(path, re.sub(r"(?m)^#\| ?", "", options[0] if options else "")).get("eval", default)).lower()
        != "false"
    )


def _python_chunks(path: Path, text: str) -> Iterator[Chunk]:
    header = _FRONT_MATTER.match(text)
    execute = _yaml(path, header[1] if header else "").get("execute")
    default = execute.get("eval", "true") if isinstance(execute, dict) else "true"
    for fenced in _FENCED.finditer(text):
        engine = re.fullmatch(r"\s*\{python([ ,].*)?\}\s*", fenced[2])
        if engine and not re.search(r"\beval\s*=\s*[Ff]", engine[0]) and _runs(path, fenced[3], default):
            yield Chunk(text.count("\n", 0, fenced.start(3)) + 1, fenced[3])


def _cells(path: Path, text: str, language: Language) -> Iterator[Chunk]:
    try:
        notebook = json.loads(text)
        metadata = notebook.get("metadata", {})
        kernel = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        cells = [
            ("".join(cell["source"]), list(cell.get("metadata", {}).get("tags", ())))
            for cell in notebook["cells"]
            if cell["cell_type"] == "code"
        ]
        kernel = (kernel or language).lower()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SuiteError(f"{path.name} is not a Jupyter notebook in format 4 ({error}).") from error
    line = 1
    for code, tags in cells:
        first, _, rest = code.partition("\n")
        if "skip-execution" not in tags and _runs(path, code):
            if first.split()[:1] == ["%%R"]:
                if language == "r":
                    yield Chunk(line + 1, rest)
            elif kernel.rstrip("3") == language:
                yield Chunk(line, code)
        line += code.removesuffix("\n").count("\n") + 1
