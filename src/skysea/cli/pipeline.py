"""`skysea init`, `skysea repro` and `skysea report`."""

from pathlib import Path
from typing import Annotated

import typer

from skysea.cli.shared import Scheduler, plain_errors

commands = typer.Typer()


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="No file in it is replaced.")],
    paper: Annotated[str | None, typer.Option(metavar="NAME", help="The subject of --source.")] = None,
    source: Annotated[Path | None, typer.Option(metavar="DIR", help="Your own labelled files, to train on.")] = None,
) -> None:
    """Make a workspace for the five papers, or for one subject and your own labels."""
    from skysea.pipeline.workspace import init_workspace

    with plain_errors():
        init_workspace(folder, paper, source)
    typer.echo(f"{folder} is ready. In it, edit params.yaml if you like, and run `dvc repro`.")


@commands.command()
def repro(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="STAGE...", help="As for `dvc repro`; by default all.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stages at once; by default one for each GPU, or else core.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Do what `dvc repro` does, with independent stages side by side."""
    from skysea.pipeline.side_by_side import reproduce

    with plain_errors():
        reproduce(targets or [], workers, scheduler)


@commands.command()
def report(
    results: Annotated[Path, typer.Argument(help="A file from results/, or a report's results.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html and a folder for the paper.")],
) -> None:
    """Rebuild a paper's tables and curves from its run records, without data or models."""
    from skysea.pipeline.report import check_replaceable, write_index, write_report
    from skysea.pipeline.results import read_results

    with plain_errors():
        loaded = read_results(results)
        check_replaceable(out, loaded.paper)
        write_report(loaded, out / loaded.paper)
        typer.echo(write_index(out, sorted(file.parent.name for file in out.glob("*/section.html"))))
