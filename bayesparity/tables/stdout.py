"""Every number that a script printed, named by the table, vector or label that it stood in."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bayesparity.tables import headings
from bayesparity.tables.numbers import half_unit
from bayesparity.tables.text import COLOUR, RULE

_DIGITS = r"(?:(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+|(?!\d|,\d))|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?"
_VALUE = rf"[-+−]?(?:{_DIGITS}|[Ii]nf\b)|(?:NaN|nan|NA)\b|<NA>"
_FLAG = r"(?:TRUE|FALSE|True|False)\b"
_FLAG_IN_LABEL = re.compile(rf"{_FLAG}(?: *[:=]| (?!{_FLAG}|NA)[A-Za-z])")
"""As in `True mean:`."""
_CELL = re.compile(rf"(?:[<>] ?)?({_VALUE})", re.ASCII)
_NUMBER = re.compile(rf"(?<![\w.^])((?>{_VALUE}|{_FLAG}))(?!_|\.\d)")
_IN_LABEL = re.compile(rf"\w*\[\d+(?:, ?\d+)*\]|(?:(?<!\w)[-−])?{_DIGITS}(?: ?%)?|\b(?i:true|false)\b")
_PLACE = re.compile(r"\[\d+,\]|\[,\d+\]")
_ELEMENT = re.compile(r"(\$([^\W\d][\w.]*|`[^`]*`))+(\[\[\d+\]\])*\s*")
_WORD = re.compile(r"[<>] [\d.]\S*|[\d.]+ %|[^\s\[]*\[[\d, ]*\]\S*|\S+")
_COUNTER = re.compile(r"^\s*(?:\[(\d{1,9})\](?= +\S)|\[\[(\d{1,9})\]\]\s*$)")
_NESTED_ROWS = re.compile(r"\[\s*((?:\[[^\[\]]+\][\s,]*){2,})\]")
_CLUTTER = re.compile(
    r"^(Name: .*, )?(Length: \d+, )?dtype: \S+$|^\[\d+ rows x \d+ columns\]$|^# A tibble: .*"
    r"|^Signif\. codes:.*|^, , .*|, dtype=\w+|, shape=\([\d, ]*\)|\s(\*{1,3}|\.|\\)\s*$"
)
_TIBBLE_TYPES = re.compile(r"(\s*<(?!NA>)\w+>)+\s*")
_NUMPY_WRAPPER = re.compile(r"\b(?:np\.\w+|array)\(")
_PART_OF_NAME = re.compile(r"(?<=\w)(\[[\d, ]+\]|\([^()]*\)(?=\s*[:=]))")
_SERIES_ELEMENT = re.compile(rf"([^\s:=]++(?: [^\s:=]++)*+) {{2,}}({_VALUE})\s*")
_LABEL = re.compile(r"(?=.*[^\W_])(.*[^\s'\"])[\s'\"]*+(?::|=|<-)[\s\[(]*+$")
_PERCENT_IN_LABEL = re.compile(r"%[^\d:=]*[:=]|(st|nd|rd|th)\b")
_ONLY_PUNCTUATION = re.compile(r"[\s,;\[\]()]*(to|-)?[\s,;\[\]()]*")


class PrintedNumber(NamedTuple):
    name: str
    """"row/column" in a table, the label of a named vector's element or of `label: value`, or ""."""
    value: float
    half_unit: float


class RowNumbers(NamedTuple):
    """The whole numbers that begin the rows of one table. They may count the rows, or be results."""

    numbers: tuple[int, ...]
    is_index: bool
    """They stand where a frame or a Series prints its index, and not merely at the start of some lines."""


@dataclass
class Printed:
    """Every digit and flag of a text, bar those that only lay it out, such as R's `[1]` or a count of rows."""

    numbers: list[PrintedNumber] = field(default_factory=list)
    in_prose: list[str] = field(default_factory=list)
    """Those taken for part of the words, as in `95% interval:` or `Beta(3, 9):`. Any of them may be a result."""
    in_headings: list[str] = field(default_factory=list)
    """Those that name a number by standing above or beside it, and the < or > before one."""
    row_numbers: list[RowNumbers] = field(default_factory=list)
    shapes: list[tuple[int, int]] = field(default_factory=list)
    """The rows and columns of each table or matrix."""
    is_split: bool = False
    """Some table is printed in blocks of columns or in slices, and so not row by row."""
    prose: list[str] = field(default_factory=list)
    """The lines that are in no table."""
    texts: list[tuple[int, str]] = field(default_factory=list)
    """The row and words of each table cell that holds words, other than a row's label."""
    labels: dict[int, str] = field(default_factory=dict)
    """By a number's place, the words before it on such a line."""
    _last_table: tuple[list[str], set[str], int] = field(default_factory=lambda: ([], set(), 0))

    def note_rows(self, labels: Sequence[str], is_index: bool) -> None:
        parts = [label.partition(" ") for label in labels]
        counts = tuple(int(first) for first, _, _ in parts if _is_count(first))
        self.row_numbers += [RowNumbers(counts, is_index)] if counts else []
        self.in_headings += _in_label("; ".join(rest if _is_count(a) else a + gap + rest for a, gap, rest in parts))

    def note_shape(self, rows: list[str], cells: Sequence[PrintedNumber]) -> None:
        """Called before the cells join `numbers`. Further columns of the last table's rows widen that table."""
        names, width = {cell.name for cell in cells}, len(cells) // len(rows)
        last_rows, last_names, end = self._last_table
        if len(rows) > 1 and rows == last_rows and end == len(self.numbers) and not names & last_names:
            self.is_split, width = True, width + self.shapes.pop()[1]
        self.shapes.append((len(rows), width))
        self._last_table = rows, names, len(self.numbers) + len(cells)


class _Word(NamedTuple):
    text: str
    start: int
    end: int


def parse_printed_numbers(text: str) -> list[PrintedNumber]:
    """In the order printed. Names can repeat: both limits in `interval: 1.2 3.4` are named "interval"."""
    return read_printed(text).numbers


def read_printed(text: str) -> Printed:
    text = COLOUR.sub("", text)
    kept = [
        line for line in text.splitlines() if not (_TIBBLE_TYPES.fullmatch(line) or RULE.match(_CLUTTER.sub("", line)))
    ]
    lines = [_CLUTTER.sub("", line) for line in kept]
    lines = [line.replace("|", " ") if line.startswith("|") else line for line in lines]
    counters = _counter_lines(lines)
    found = Printed(is_split=any(line.startswith(", , ") for line in kept))
    position = 0
    element = ""
    while position < len(lines):
        line, size = lines[position], 1
        if _ELEMENT.fullmatch(line):  # R names the elements of a list on lines of their own.
            element = line[1:].strip().replace("`", "")
            found.in_headings += _in_label(element)
        elif not line.strip():
            element = ""
        elif size := _read_table(lines, position, found):
            pass
        elif labels := _read_series(lines, position, found):
            size = len(labels)
            found.note_rows(labels, any("dtype: " in footer for footer in kept[position + size : position + size + 1]))
        else:
            _read_line(_COUNTER.sub("", line) if position in counters else line, element, found)
        position += size or 1
    for match in _NESTED_ROWS.finditer(_NUMPY_WRAPPER.sub("(", text)):
        widths = [len(_NUMBER.findall(row)) for row in match[1].split("]")[:-1]]
        found.shapes += [(len(widths), widths[0])] if len(set(widths)) == 1 else []
    return found


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 19


def _counter_lines(lines: Sequence[str]) -> set[int]:
    """The lines whose `[7]` or `[[2]]` is R's own count: it starts at 1 and goes on from the one before."""
    found, following, in_lists = set(), range(0), {1}
    for position, line in enumerate(lines):
        match, expected, following = _COUNTER.match(line), following, range(0)
        if match and match[2] and int(match[2]) in in_lists and position + 1 < len(lines):
            in_lists.add(int(match[2]) + 1)
            found.add(position)
        elif match and match[1] and ((first := int(match[1])) == 1 or first in expected):
            words = line[match.end() :].split()
            # An element that is text may be several words, or blank.
            is_numeric = all(map(_CELL.fullmatch, words))
            following = range(first + (len(words) if is_numeric else 1), first + len(words if is_numeric else line) + 1)
            found.add(position)
    return found


def _in_label(text: str) -> list[str]:
    return _IN_LABEL.findall(unicodedata.normalize("NFKC", _PLACE.sub("", text)))


def _number(name: str, text: str) -> PrintedNumber:
    spelling = text.replace("−", "-").replace(",", "")
    if spelling.strip("<>").lower() in ("na", "nan"):
        return PrintedNumber(name, float("nan"), 0.0)
    if spelling.lower() in ("true", "false"):
        return PrintedNumber(name, float(spelling.lower() == "true"), 0.0)
    # A whole number is exact, as far as R's 7 digits go.
    return PrintedNumber(
        name, float(spelling), half_unit(f"{float(spelling):.6e}" if _is_whole(spelling) else spelling)
    )


def _is_whole(spelling: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d{1,7}\.?", spelling))


def _words(line: str) -> list[_Word]:
    return [_Word(match[0], *match.span()) for match in _WORD.finditer(line)]


def _is_cell(word: _Word) -> bool:
    return bool(_CELL.fullmatch(word.text))


def _read_table(lines: Sequence[str], start: int, into: Printed) -> int:
    """Reads the table or named vector whose header is at `start`, if any, and returns how many lines it takes."""
    header = _words(lines[start])
    if not header or _COUNTER.match(lines[start]) or re.search(r"=|:(\s|$)", lines[start]):
        return 0
    indented = header[0].start > 0
    if any(map(_is_cell, header)) and not (indented and _counts_columns(header)):
        return 0
    found: list[PrintedNumber] = []
    rows: list[str] = []
    keys: list[str] = []
    texts: list[tuple[int, str]] = []
    position = start + 1
    # pandas prints the name of the index on a line of its own.
    if indented and position < len(lines) and re.fullmatch(r"[^\W\d]\S*\s+", lines[position]):
        position += 1
    while position < len(lines) and (row := _row(header, lines[position])):
        label, cells = row
        if not label and found and "/" in found[0].name:
            break
        rows.append(" ".join(word.text for word in _words(lines[position])[: -len(cells)]))
        for heading, word in cells:
            if match := _CELL.fullmatch(word.text) or re.fullmatch(f"({_FLAG})", word.text):
                found.append(_number(f"{label}/{heading}" if label else heading, match[1]))
            elif word.text == label and word.text[0].isalpha():
                keys.append(word.text)
            else:
                texts.append((len(rows), word.text))
        position += 1
    if not found:
        return 0
    into.note_shape(rows, found)
    into.numbers += found
    into.in_prose += _in_label("; ".join(text for _, text in texts))
    into.texts += texts
    into.in_headings += [] if _counts_columns(header) and int(header[0].text) < 2 else _in_label(lines[start])
    into.note_rows([*rows, *keys], is_index=True)
    return position - start


def _counts_columns(header: Sequence[_Word]) -> bool:
    texts = [word.text for word in header]
    return all(map(str.isdigit, texts)) and texts == [str(int(texts[0]) + j) for j in range(len(texts))]


def _row(header: Sequence[_Word], line: str) -> tuple[str, list[tuple[str, _Word]]] | None:
    words = _words(line)
    is_row = any(map(_is_cell, words)) or (words and _PLACE.fullmatch(words[0].text) and re.search(_FLAG, line))
    if not is_row or _COUNTER.match(line) or re.search(r"=|:\s", line):
        return None
    # A numbered row's last cells may be blank, or hold only stars.
    is_numbered = words[0].text.isdigit() and words[0].end < header[0].start
    filled = [word for word in header if word.end <= words[-1].end] if is_numbered else header
    cells = (_aligned(filled, words) if filled else []) or _counted(header, words)
    if not cells:
        return None
    label = [word.text for word in words[: len(words) - len(cells)]]
    if not label and _counts_columns(header):
        return None
    # A first column of text names the rows better than their count does.
    if all(map(str.isdigit, label)) and len(cells) > 1 and not _is_cell(cells[0][1]):
        label = [cells[0][1].text]
    elif len(label) > 1 and label[0].isdigit():
        label = label[1:]
    return " ".join(label), cells


def _aligned(header: Sequence[_Word], words: Sequence[_Word]) -> list[tuple[str, _Word]]:
    """R and pandas end each heading where its cells end, so headings and labels may contain spaces."""
    ends = {word.end for word in header}
    cells: list[_Word] = []
    for word in reversed(words):
        if word.end not in ends:
            break
        cells.insert(0, word)
    label = words[: len(words) - len(cells)]
    if not cells or cells[-1].end != header[-1].end or any(map(_is_cell, label[1:])):
        return []
    left = label[-1].end if label else 0
    paired = []
    for cell in cells:
        parts = [word for word in header if left < word.end <= cell.end]
        # A wide gap inside the span parts this heading from that of the labels or of an empty cell.
        first = max((k for k in range(1, len(parts)) if parts[k].start - parts[k - 1].end > 1), default=0)
        paired.append((" ".join(word.text for word in parts[first:]), cell))
        left = cell.end
    return paired


def _counted(header: Sequence[_Word], words: Sequence[_Word]) -> list[tuple[str, _Word]]:
    """Without alignment, a row must end in one number for each heading, bar a heading above the labels."""
    titles = headings.join_phrases([word.text for word in header])
    count = next((k for k, word in enumerate(reversed(words)) if not _is_cell(word)), len(words))
    labelled = count < len(words)
    if count < 2 or not (count == len(titles) or (labelled and count == len(titles) - 1)):
        return []
    return list(zip(titles[-count:], words[-count:], strict=True))


def _without_filler(line: str) -> str:
    return re.sub(r"\.{2,}", " ", _NUMPY_WRAPPER.sub("(", line))


def _read_series(lines: Sequence[str], start: int, into: Printed) -> list[str]:
    """Reads the lines from `start` that each hold a label, a wide gap and a number, and returns their labels."""
    labels: list[str] = []
    for position in range(start, len(lines)):
        match = None if _COUNTER.match(lines[position]) else _SERIES_ELEMENT.fullmatch(_without_filler(lines[position]))
        if not match or not (match[1].isdigit() or not _NUMBER.search(match[1]) or re.fullmatch(r"\S+[%\]]", match[1])):
            break
        into.numbers.append(_number("" if match[1].isdigit() else match[1], match[2]))
        labels.append(match[1])
    return labels


def _read_line(line: str, element: str, into: Printed) -> None:
    line = _without_filler(line)
    indices = [range(*match.span()) for match in _PART_OF_NAME.finditer(line)]
    name, left = element, 0
    into.prose.append(line)
    for match in _NUMBER.finditer(line):
        between = line[left : match.start()]
        reads_as_label = _PERCENT_IN_LABEL.match(line, match.end()) or _FLAG_IN_LABEL.match(line, match.start())
        if any(match.start() in span for span in indices) or (reads_as_label and not re.search(r"[:=] *$", between)):
            continue
        if label := _LABEL.match(between):
            name = re.split(r"[:=]\s|\s\s+|[{;\t]|, ", label[1].strip())[-1].lstrip(" ,('\"")
        elif not _ONLY_PUNCTUATION.fullmatch(between):
            name = ""
        into.labels[len(into.numbers)] = between
        into.numbers.append(_number(name, match[1]))
        into.in_prose += _in_label(between)
        into.in_headings += re.findall(r"([<>]|(?<= )[-+](?= ))=? *$", between)
        left = match.end()
    into.in_prose += _in_label(line[left:])
