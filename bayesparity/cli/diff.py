"""The `diff` command."""

from pathlib import Path
from typing import Annotated

import typer


def diff(
    old: Annotated[Path, typer.Argument(help="The earlier results.json, or the folder that holds it.")],
    new: Annotated[Path, typer.Argument(help="The later one.")],
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Accept that checks of the earlier run are absent from the later.")
    ] = False,
) -> None:
    """Show the verdicts, numbers and versions that changed between two runs. Exits 1 on a regression."""
    from bayesparity.report import read_results
    from bayesparity.report.diff import diff_runs, print_diff

    changes = diff_runs(read_results(old), read_results(new), allow_missing)
    print_diff(changes)
    raise typer.Exit(changes.exit_code)
