"""The `update` command: its arguments, and the order in which things are done."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from bayesparity.cli.update.families import FAMILIES, find_family, is_number
from bayesparity.errors import InputError


class UpdateCommand(TyperCommand):
    """Lets `--prior` take as many numbers as the family has, and a negative number stand as data."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = True
        if "--prior" in args:
            family = next((FAMILIES[word.lower()] for word in args if word.lower() in FAMILIES), None)
            start = end = args.index("--prior") + 1
            most = len(family.prior) if family and not family.categories else len(args)
            while end < min(len(args), start + most) and is_number(args[end].replace(",", ".")):
                end += 1
            args = [*args[:start], " ".join(args[start:end]), *args[end:]]
        return super().parse_args(ctx, args)


_FAMILY_HELP = "\n\n".join(f"{name} {family.usage}" for name, family in FAMILIES.items())


def update(
    family: Annotated[str, typer.Argument(help=f"One of these, with its prior and data:\n\n{_FAMILY_HELP}")],
    values: Annotated[list[str] | None, typer.Argument(metavar="DATA", help="The data, oldest first.")] = None,
    prior: Annotated[str | None, typer.Option(metavar="NUMBER...", help="The prior's parameters.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Take a saved posterior as the prior.")] = None,
    known_variance: Annotated[float | None, typer.Option(help="For normal-known-variance.")] = None,
    known_mean: Annotated[float | None, typer.Option(help="For normal-known-mean.")] = None,
    data: Annotated[Path | None, typer.Option(help="Read the data from this table.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="A column of that table. Repeat it for each.")] = None,
    level: Annotated[float, typer.Option(help="The probability inside each interval.")] = 0.95,
    hdi: Annotated[bool, typer.Option("--hdi", help="Highest-density intervals, not equal-tailed.")] = False,
    above: Annotated[list[float] | None, typer.Option(help="Show the probability of a value above this.")] = None,
    below: Annotated[list[float] | None, typer.Option(help="Show the probability of a value below this.")] = None,
    versus: Annotated[Path | None, typer.Option(help="Show the probability of exceeding this saved posterior.")] = None,
    save: Annotated[Path | None, typer.Option(help="Save the posterior, for --resume.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write a report with plots to this folder.")] = None,
) -> None:
    """Update a conjugate prior with data, for example: update beta-binomial --prior 1 1 5/20 7/20 --above 0.35"""
    name, form = find_family(family)
    for word in values or ():
        if word.startswith("--"):
            raise InputError(f"There is no option {word}. See `bayesparity update --help`.")

    from bayesparity.cli.update import inputs, output
    from bayesparity.models.conjugate import load_posterior
    from bayesparity.report import terminal, write_page

    known = {"known_variance": known_variance, "known_mean": known_mean}
    start = inputs.starting_point(name, prior, resume, known)
    batches = inputs.read_batches(form, start, values or [], data, column or [])
    if not batches and resume is None:
        raise InputError(f"Give some data: {name} {form.usage}")
    questions = output.Questions(level, hdi, tuple(above or ()), tuple(below or ()))
    steps = output.run(start, "saved" if resume else "prior", batches, questions, keep_improper=bool(save))
    posterior = steps[-1].model
    greater = posterior.prob_greater(load_posterior(versus)) if versus else None
    tables = output.tables(steps, questions, versus, greater)
    if save and save.exists() and not (resume and save.samefile(resume)) and _holds_other(save, posterior.to_json()):
        raise InputError(f"{save} exists. To add to the posterior in it, give --resume {save}; or choose another name.")
    page = write_page(f"Update: {name}", tables, output.figures(steps), out / "index.html") if out else None
    # Last of all, so that a command that failed can be run again without its data counting twice.
    if save:
        posterior.save(save)
    if as_json:
        typer.echo(output.to_json(steps, questions, greater))
        return
    for table in tables:
        terminal.print_table(table)
        terminal.write()
    for label, path in (("Saved", save), ("Report", page)):
        if path:
            terminal.write((f"{label}: {path}", ""))


def _holds_other(path: Path, text: str) -> bool:
    try:
        return path.read_bytes() != text.encode()
    except OSError:
        return True
