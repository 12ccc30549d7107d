"""The code in a script, a Jupyter notebook, or an R Markdown or Quarto document."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bayesparity.core.side import Language
from bayesparity.errors import SuiteError

DOCUMENT_SUFFIXES = (".ipynb", ".rmd", ".qmd")

_FENCE = re.compile(r"[\s>]*(`{3,})\s*(.*?)\s*$")
_HEADER = re.compile(r"\{(\w+)([ ,].*)?\}")
_OPTION_IN_HEADER = re.compile(r"""(?:"[^"]*"|'[^']*'|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^,])+""")
_OPTION_IN_COMMENT = re.compile(r"^\s*#\|\s*([\w.-]+)\s*[:=]\s*(?:!expr\s+)?(.*?),?\s*$", re.MULTILINE)
_EVAL_IN_COMMENT = re.compile(r"^\s*#\|\s*eval\s*[:=]\s*(\w+)", re.MULTILINE)
_REFERENCE = re.compile(r"^[ \t]*<<(.+)>>[ \t]*$", re.MULTILINE)
_EVAL_FOR_LATER_CHUNKS = re.compile(r"^[^#\n]*opts_chunk\$set\((?:[^()]|\([^()]*\))*?\beval\s*=\s*(\w+)", re.MULTILINE)
_EVAL_IN_FRONT_MATTER = re.compile(r"\A---\n(?:(?!---).*\n)*?[ \t]+eval:\s*(\w+)")
_R_VALUE = re.compile(r"""["'(]""")
_FALSE = ("FALSE", "F", "false", "False", "no")
_TRUE = ("TRUE", "T", "true", "True", "yes")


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
    blocks = list(_blocks(path, text))
    labelled = {block.options["label"].strip("'\""): block.code for block in blocks if "label" in block.options}
    for block in blocks:
        condition = block.options.get("eval", str(default))
        if condition in _FALSE:
            continue
        default = _runs(default, _EVAL_FOR_LATER_CHUNKS.search(block.code))
        if block.engine == language == "r":
            yield _as_knitted(block, condition, labelled, f"{path.name}:{block.opened}")
        elif block.engine == language:
            yield Chunk(block.opened + 1, block.code)


@dataclass(frozen=True)
class _Block:
    opened: int
    engine: str
    options: dict[str, str]
    code: str


def _as_knitted(block: _Block, condition: str, labelled: dict[str, str], place: str) -> Chunk:
    """With the code that its options and `<<label>>` lines bring in, each on one line so that no line moves."""

    def reused(label: str, within: tuple[str, ...] = ()) -> str:
        if label not in labelled or label in within:
            raise SuiteError(f"{place}: cannot reuse the chunk `{label}`, which is missing or refers to itself.")
        code = _REFERENCE.sub(lambda inner: reused(inner[1], (*within, label)), labelled[label])
        return f"source(exprs = parse(text = {json.dumps(code, ensure_ascii=False)}), local = TRUE, print.eval = TRUE)"

    options = block.options
    picks_statements = re.fullmatch(r"c?[-\d\s:,()]+", condition)
    if option := "eval" if picks_statements else min({"child", "code"} & set(options), default=""):
        raise SuiteError(
            f"{place}: the chunk option `{option} = {options[option]}` cannot be followed. "
            "Check the script that knitr::purl() makes of the document instead."
        )
    first, code = "", _REFERENCE.sub(lambda reference: reused(reference[1]), block.code)
    if labels := options.get("ref.label", options.get("ref-label")):
        first, code = "; ".join(map(reused, re.findall(r"""["'](.+?)["']""", labels) or [labels])), ""
    elif file := options.get("file"):
        first, code = f"source({file if _R_VALUE.search(file) else json.dumps(file)})", ""
    if condition not in _TRUE:
        # program.R takes this apart again into single statements.
        first, code = f".chunk_runs <- {condition}; if (.chunk_runs) {{ {first}", f"{code}\n}}" if code else "}"
    return Chunk(block.opened, f"{first}\n{code}") if first else Chunk(block.opened + 1, code)


def _options(header: str, code: str) -> dict[str, str]:
    options: dict[str, str] = {}
    for option in _OPTION_IN_HEADER.findall(header):
        name, equals, value = option.partition("=")
        if equals and name.split():
            *label, name = name.split()
            options |= {name: value.strip()} | ({"label": " ".join(label)} if label else {})
        elif name.strip():
            options.setdefault("label", name.strip())
    return options | dict(_OPTION_IN_COMMENT.findall(code))


def _blocks(path: Path, text: str) -> Iterator[_Block]:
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
        if header:
            code = textwrap.dedent("\n".join(body))
            yield _Block(opened, header[1].lower(), _options(header[2] or "", code), code)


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
