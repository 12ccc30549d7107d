"""Opening a user's text file, and splitting its lines into cells."""

import contextlib
import csv
import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO, cast

from bayesparity.errors import InputError

SPACES = " "
"""The separator that stands for any run of white space."""
UNSEPARATED = "\x1f"
"""The separator of a file with one column."""

COLOUR = re.compile(r"\x1b\[[\d;]*m")
COMMENT = re.compile(r"#+(\s|$)")
RULE = re.compile(r"\s*+```\w*\s*$|(?=[-=_─━+|:\s]++$).*?[-=_─━]{3}")
"""A ruled line or a Markdown fence."""
_PADDING_AFTER_QUOTE = re.compile(r'" +(?=[,;\t|]|$)')


class Row(NamedTuple):
    line: int
    cells: list[str]


@contextlib.contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        opened = gzip.open if path.suffix.lower() == ".gz" else open
        with opened(path, "rt", encoding="utf-8-sig") as file:
            yield cast(TextIO, file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: it is cut short or damaged, or was not compressed by gzip.") from error
    except UnicodeDecodeError as error:
        raise not_text(path) from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def not_text(path: Path) -> InputError:
    return InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8", or as plain text in UTF-8.')


def split_rows(lines: Iterable[str], separator: str, first_line: int = 1, *, strict: bool = False) -> Iterator[Row]:
    """The rows that hold anything, with their cells unquoted and trimmed. Comments and ruled lines are left out."""

    def prepared() -> Iterator[str]:
        for line in lines:
            if line.isspace() or COMMENT.match(line) or RULE.match(line):
                yield "\n"
            elif separator == SPACES:
                yield line.strip().replace("\t", " ") + "\n"
            else:
                yield _PADDING_AFTER_QUOTE.sub('"', line) if '" ' in line else line

    reader = csv.reader(prepared(), delimiter=separator, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            trimmed = [cell.strip() for cell in cells]
            # In a single column, "" is how pandas writes a missing value.
            if any(trimmed) or (separator == UNSEPARATED and cells == [""]):
                yield Row(line, trimmed)
            line = first_line + reader.line_num
    except csv.Error as error:
        problem = "a quotation mark is not closed where its cell ends"
        if "field limit" in str(error):
            problem = f"a cell is longer than {csv.field_size_limit():,} characters, or {problem}"
        raise InputError(f"line {line}: {problem}.") from error


def tidy(text: str) -> str:
    """Names and labels that look the same are the same."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip()


def split_line(line: str, separator: str) -> list[str]:
    return next((row.cells for row in split_rows([line], separator)), [])


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the messages of parsers that see only its text."""
    try:
        yield
    except InputError as error:
        if str(path) in str(error):
            raise
        raise InputError(f"{path}{', ' if str(error).startswith('line') else ': '}{error}") from error
