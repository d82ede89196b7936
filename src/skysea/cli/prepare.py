"""`skysea calibrate` and `skysea draw`."""

from pathlib import Path
from typing import Annotated

import typer

from skysea.cli.shared import STYLE, HighPass, NetCDF, Scans, Units, Variable, plain_errors

commands = typer.Typer()
draw = typer.Typer(help="Make pictures to label from files that Labelme cannot open.", **STYLE)


@commands.command()
def calibrate(
    stars: Annotated[Path, typer.Argument(help="Lines of name, azimuth, elevation, column and row.")],
    frame: Annotated[Path, typer.Option(metavar="FILE", help="Any frame of the camera, for its size and site.")],
    layer_km: Annotated[float, typer.Option(help="The emission's height: OH 87, green line 97, red line 250.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new YAML file.")],
) -> None:
    """Fit an all-sky camera to a list of stars."""
    from skysea.waves.calibration import calibrate

    with plain_errors():
        fit = calibrate(stars, frame, layer_km, out)
    typer.echo(f"The stars fit within {fit.rms_px:.2f} px RMS; written to {out}")
    if fit.strays:
        typer.echo(f"  left out, as far off: {', '.join(fit.strays)}")


@draw.command("eddies")
def draw_eddies(
    inputs: NetCDF,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    variable: Variable = None,
    units: Units = None,
    high_pass_km: HighPass = None,
) -> None:
    """Save each map as a chart with its own NetCDF file, ready to label in Labelme and train on."""
    from skysea.eddies.labelling import draw_maps
    from skysea.eddies.reading import Reading

    with plain_errors():
        typer.echo(f"{draw_maps(inputs, out, Reading(variable, units, high_pass_km))} charts written to {out}")


@draw.command("fronts")
def draw_fronts(
    inputs: Scans, out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]
) -> None:
    """Save each volume's lowest sweep as a picture, ready to label in Labelme and train on."""
    from skysea.fronts.labelling import draw_scans

    with plain_errors():
        typer.echo(f"{draw_scans(inputs, out)} pictures written to {out}")
