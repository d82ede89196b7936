"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from skysea.errors import InputError

_MOST_LISTED = 20
STYLE: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None, "pretty_exceptions_enable": False}

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier result to replace.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")]
NetCDF = Annotated[list[str], typer.Argument(metavar="INPUT...", help="NetCDF files of sea level, or folders.")]
Variable = Annotated[str | None, typer.Option(metavar="NAME", help="By default sla, else adt, zos or ssh.")]
Units = Annotated[str | None, typer.Option(metavar="m|cm|mm", help="By default the variable's own.")]
HighPass = Annotated[
    float | None, typer.Option(metavar="KM", help="Remove longer waves; 0 for none. By default 500, but not for sla.")
]
Scans = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="CINRAD, NEXRAD Level II, ODIM or CfRadial files, or folders.")
]


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2) from error


def list_faults(rows: list[dict[str, Any]], file: str) -> None:
    for status in ("skipped", "failed"):
        frames = [frame for frame in rows if frame["status"] == status]
        for frame in frames[:_MOST_LISTED]:
            typer.echo(f"{status}: {frame['source']}: {frame['message']}", err=True)
        if len(frames) > _MOST_LISTED:
            typer.echo(f"{status}: {len(frames) - _MOST_LISTED} more, listed in {file}", err=True)
