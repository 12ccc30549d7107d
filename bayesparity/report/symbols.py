"""A suite's `shown_as`: symbols and words in place of a program's names, in tables and figures."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bayesparity.results import CheckResult, Figure, Plot, Table


def with_symbols(result: CheckResult, shown_as: Mapping[str, str]) -> CheckResult:
    """Sentences, findings and estimates keep the program's names, which are what a reader must look for in the code."""
    names = sorted(filter(None, shown_as), key=len, reverse=True)
    if not names:
        return result
    whole_name = re.compile(rf"(?<![\w.'])(?:{'|'.join(map(re.escape, names))})(?!\w|\.\w)")

    def shown(text: str) -> str:
        return whole_name.sub(lambda found: shown_as[found[0]], text)

    def table(one: Table) -> Table:
        rows = tuple((shown(row[0]), *row[1:]) if row and isinstance(row[0], str) else row for row in one.rows)
        return replace(one, title=shown(one.title), rows=rows)

    def plot(one: Plot) -> Plot:
        return replace(
            one,
            title=shown(one.title),
            x_label=shown(one.x_label),
            y_label=shown(one.y_label),
            x_ticks=tuple(map(shown, one.x_ticks)),
            series=tuple(replace(series, label=shown(series.label)) for series in one.series),
        )

    def figure(one: Figure) -> Figure:
        # A title that is more than a name is prose, in which "prior" or "mean" is just a word.
        is_name = one.title.partition("[")[0] in shown_as or one.title in shown_as
        return replace(one, title=shown(one.title) if is_name else one.title, plots=tuple(map(plot, one.plots)))

    return replace(result, tables=tuple(map(table, result.tables)), figures=tuple(map(figure, result.figures)))
