"""The `init` command."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    reference: Annotated[Path, typer.Argument(help="The R script, or an .Rmd, .qmd or .ipynb file.")],
    port: Annotated[Path, typer.Argument(help="The Python script, or an .ipynb or .qmd file.")],
    out: Annotated[Path, typer.Option(help="The suite file to write. It must not exist yet.")] = Path("suite.toml"),
) -> None:
    """Run two files, and write down the suite that `check` would use for them."""
    import shlex

    from bayesparity.suite.starter import write_starter

    starter = write_starter(reference, port, out)
    typer.echo(f"Wrote {out} with {', '.join(starter.names)}.")
    for gap in starter.gaps:
        typer.echo(f"  To fill in: {gap}")
    typer.echo(f"{'Then' if starter.gaps else 'Next'} run: bayesparity check {shlex.quote(str(out))}")
