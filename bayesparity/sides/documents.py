"""The code in a script, a Jupyter notebook, or an R Markdown or Quarto document."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bayesparity.errors import SuiteError
from bayesparity.sides.base import Language
from bayesparity.sides.params import params_code

DOCUMENT_SUFFIXES = (".ipynb", ".rmd", ".qmd")

_FENCE = re.compile(r"[\s>]*(`{3,})\s*(.*?)\s*$")
_HEADER = re.compile(r"\{(\w+)([ ,].*)?\}")
_EVAL_IN_HEADER = re.compile(r"\beval\s*=\s*(\w+)")
_EVAL_IN_COMMENT = re.compile(r"^\s*#\|\s*eval\s*[:=]\s*(\w+)", re.MULTILINE)
_EVAL_FOR_LATER_CHUNKS = re.compile(r"^[^#\n]*opts_chunk\$set\((?:[^()]|\([^()]*\))*?\beval\s*=\s*(\w+)", re.MULTILINE)
_EVAL_IN_FRONT_MATTER = re.compile(r"\A---\n(?:(?!---).*\n)*?[ \t]+eval:\s*(\w+)")
_FALSE = ("FALSE", "F", "false", "False", "no")


@dataclass(frozen=True)
class Chunk:
    line: int
    """The file's own line number of its first line. In a notebook, lines are counted through the code cells."""
    text: str


def read_chunks(path: Path, language: Language) -> list[Chunk]:
    """The code in `language` that rendering the document would run. A script is one chunk."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SuiteError(f"Cannot read {path}: {error.strerror}.") from error
    suffix = path.suffix.lower()
    if suffix not in DOCUMENT_SUFFIXES:
        return [Chunk(1, text)]
    chunks = list(_cells(path, text, language) if suffix == ".ipynb" else _fenced(path, text, language))
    if not chunks:
        raise SuiteError(f"{path.name} has no {language.title()} code to run.")
    if language == "r" and suffix != ".ipynb":
        return [*(Chunk(*line) for line in params_code(text, path.name)), *chunks]
    return chunks


def join_chunks(chunks: list[Chunk]) -> str:
    """One program, with blank lines between the chunks so that each keeps its line numbers."""
    lines: list[str] = []
    for chunk in chunks:
        lines += [""] * (chunk.line - 1 - len(lines))
        lines += chunk.text.removesuffix("\n").split("\n")
    return "\n".join(lines) + "\n"


def read_code(path: Path, language: Language) -> str:
    return join_chunks(read_chunks(path, language))


def _runs(default: bool, *settings: re.Match[str] | None) -> bool:
    return next((setting[1] not in _FALSE for setting in settings if setting), default)


def _fenced(path: Path, text: str, language: Language) -> Iterator[Chunk]:
    default = _runs(True, _EVAL_IN_FRONT_MATTER.match(text))
    lines = enumerate(text.split("\n"), 1)
    for opened, line in lines:
        if not (fence := _FENCE.match(line)) or "`" in fence[2]:
            continue
        header = _HEADER.fullmatch(fence[2])
        body = []
        for _, inner in lines:
            if (closing := _FENCE.match(inner)) and len(closing[1]) >= len(fence[1]) and not closing[2]:
                break
            body.append(inner.lstrip().removeprefix(">") if ">" in line[: fence.start(1)] else inner)
        else:
            if header:
                raise SuiteError(f"{path.name}:{opened}: this chunk is never closed with {fence[1]}.")
        code = textwrap.dedent("\n".join(body))
        if header and _runs(default, _EVAL_IN_COMMENT.search(code), _EVAL_IN_HEADER.search(header[2] or "")):
            default = _runs(default, _EVAL_FOR_LATER_CHUNKS.search(code))
            if header[1].lower() == language:
                yield Chunk(opened + 1, code)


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
        if "skip-execution" not in tags and _runs(True, _EVAL_IN_COMMENT.search(code)):
            if first.split()[:1] == ["%%R"]:
                if language == "r":
                    yield Chunk(line + 1, rest)
            elif kernel.rstrip("3") == language:
                yield Chunk(line, code)
        line += code.removesuffix("\n").count("\n") + 1
