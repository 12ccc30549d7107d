"""The lines of an R file, numbered as R's messages number them. Nothing here imports rpy2."""

from pathlib import Path

from bayesparity.languages.documents import read_chunks


def read_lines(path: Path) -> list[str]:
    """For a notebook, its R code, with the lines counted through the code cells."""
    if path.suffix.lower() != ".ipynb":
        return path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    lines: list[str] = []
    for chunk in read_chunks(path, "r"):
        lines += [""] * (chunk.line - 1 - len(lines))
        lines += chunk.text.removesuffix("\n").split("\n")
    return lines
