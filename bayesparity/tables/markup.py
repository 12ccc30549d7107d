"""A line of a printed table without its LaTeX, Markdown, console prefixes and footnote marks."""

import re

from bayesparity.tables.text import COLOUR, RULE

_CONSOLE_PREFIX = re.compile(r"^(##|#>) ?")
_SPAN = re.compile(r"\\multicolumn\{(\d\d?)\}\{[^{}]*\}\{((?:[^{}]|\{[^{}]*\})*)\}")
_FONT = re.compile(
    r"\\(?:(?:text|math)(?:bf|it|rm|sf|tt)|text|emph|bm|boldsymbol|num|multirow\{\w+\}\{[^{}]*\})"
    r"\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_LATEX_LAYOUT = re.compile(
    r"\\\\\s*(\[[\w.]+\])?|\\(hline|toprule|midrule|bottomrule|addlinespace|left|right|bfseries)\b"
    r"|\\(cline|cmidrule(\(\w+\))?|h?phantom)\{[^{}]*\}"
)
_FOOTNOTE = re.compile(
    r"[†‡§¶ᵃᵇᶜᵈᵉᶠ]|\\(textsuperscript|tnote)\{[a-z*,]+\}|<sup>[a-z*,]+</sup>|\[\^\w+\]|\\(d?dag(ger)?|footnotemark)\b"
    r"|\^(\{([a-d*,]|\\(d?dagger|ast|star))+\}|[a-d]\b\^?|\*+|\\(d?dagger|ast|star))"
)
_NOTE_BELOW = re.compile(rf"^\s*({_FOOTNOTE.pattern}|\*+)(?=:? +[^\W\d])")
_MARK_AFTER_NUMBER = re.compile(r"(\d[.,]\d+|\d[)\]])(?:[a-d]|[¹²³⁴⁵⁶⁷⁸⁹])(?![\w.])|(?<=[\d)\]])\*+(?![\w*]| 10)")
_TYPOGRAPHY = str.maketrans("│┃（）［］％；", "||()[]%;")
_REPLACEMENTS = (
    (re.compile(r"\\pm(?![a-z])|\+/[-−]"), "±"),
    (re.compile(r"\s*\\times\s*"), "×"),
    (re.compile(r"(?<=\d\$)--|--(?=\$)"), "–"),
    (re.compile(r"\{,\}"), ","),
    (re.compile(r"\\[,;: ]|[\u00a0\u2009\u202f](?!\d{3})"), " "),
    (re.compile(r"\\(?=[%_*\[\]])|[$`\ufeff]|\*\*(?=[^\s*])|(?<=[^\s*])\*\*(?!\*)"), ""),
)


def plain_line(line: str) -> str:
    line = _CONSOLE_PREFIX.sub("", COLOUR.sub("", line).lstrip("\ufeff")).translate(_TYPOGRAPHY)
    if RULE.match(line):
        return ""
    if "&" in line or line.lstrip().startswith("\\"):
        line = _SPAN.sub(lambda span: span[2] + "&" * (int(span[1]) - 1), line)
        line = _FONT.sub(r"\1", _LATEX_LAYOUT.sub("", line)).replace("~", " ")
    line = _FOOTNOTE.sub("", _NOTE_BELOW.sub("Note: ", line))
    for pattern, plain in _REPLACEMENTS:
        line = pattern.sub(plain, line)
    line = _MARK_AFTER_NUMBER.sub(r"\1", line)
    return "" if RULE.match(line) else line
