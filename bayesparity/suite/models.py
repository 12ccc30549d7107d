"""Telling from a check's keys that its sides are models. That chooses the method, and never the verdict."""

import re
from pathlib import Path

from bayesparity.core.side import MODEL_SUFFIXES
from bayesparity.suite.file import Entry

_FITS_IN_R = re.compile(r"\b(rjags|R2jags|jagsUI|rstan|cmdstanr|brms)\b")
_MODELS_IN_PYTHON = re.compile(r"\b(pymc|numpyro)\b")
_FITS_IN_PYTHON = re.compile(r"\b(pm|pymc|nutpie)\.(sample|fit|find_MAP)\w*\(|\b(MCMC|SVI|Predictive)\(")
_OF_SAMPLING = {"outputs", "r_outputs", "python_outputs", "python_code", "runs", "tolerate", "truth"}


def are_models(entry: Entry) -> bool:
    """Whether a check with no `kind` has nothing but two models to compare. A function's draws are its outputs."""
    (reference, _), (port, function) = (_file_of(entry, key) for key in ("r", "python"))
    if reference is not None and reference.suffix.lower() in MODEL_SUFFIXES:
        return True
    if reference is None or port is None or not _OF_SAMPLING.isdisjoint(entry.keys):
        return False
    in_r, in_python = (path.read_text(encoding="utf-8", errors="replace") for path in (reference, port))
    if not (_FITS_IN_R.search(in_r) and _MODELS_IN_PYTHON.search(in_python)):
        return False
    return not function or not _FITS_IN_PYTHON.search(in_python) or _is_model(function, in_python)


def _is_model(function: str, text: str) -> bool:
    """Whether it states a distribution and fits nothing, in a file that fits it elsewhere."""
    found = re.search(rf"^def {re.escape(function)}\(.*?(?=^\w|\Z)", text, re.MULTILINE | re.DOTALL)
    body = found[0] if found else ""
    return not _FITS_IN_PYTHON.search(body) and bool(re.search(r"\bsample\(\s*f?[\"']|\bModel\(", body))


def _file_of(entry: Entry, key: str) -> tuple[Path | None, str]:
    written = entry.keys.get(key)
    if isinstance(written, str | Path):
        file, _, function = str(written).rpartition(":")
        for path, name in ((entry.folder / written, ""), (entry.folder / file, function)):
            if path.suffix.lower() in (".r", ".rmd", ".qmd", ".py", ".ipynb", *MODEL_SUFFIXES) and path.is_file():
                return path, name
    return None, ""
