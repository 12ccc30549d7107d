"""The lines of an R file, numbered as R's messages number them. Nothing here imports rpy2."""

from pathlib import Path

from bayesparity.languages.documents import join_chunks, read_chunks


def read_lines(path: Path) -> list[str]:
    """For a notebook, its R code, with the lines counted through the code cells."""
    if path.suffix.lower() != ".ipynb":
        return path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return join_chunks(read_chunks(path, "r")).split("\n")
