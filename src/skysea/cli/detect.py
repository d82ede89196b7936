"""`skysea detect`."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skysea.cli.shared import STYLE, HighPass, NetCDF, Out, Scans, Scheduler, Units, Variable, list_faults, plain_errors

if TYPE_CHECKING:
    from skysea.catalogue.tables import Catalogue

detect = typer.Typer(help="Turn instrument files into a catalogue in physical units.", **STYLE)

Pictures = Annotated[bool, typer.Option(help="Write overlays and index.html.")]
Labelme = Annotated[Path | None, typer.Option(metavar="DIR", help="Also write Labelme files, to correct and train on.")]
Workers = Annotated[int, typer.Option(metavar="N", min=1, help="Processes on this machine.")]
TimeZone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="Of times in file names, as Asia/Shanghai or +08:00; by default UTC.")
]


@detect.command()
def filaments(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="FITS, JPEG, PNG or TIFF files, or folders.")],
    out: Out,
    model: Annotated[
        str, typer.Option(metavar="NAME_OR_DIR", help="compact, threshold or a model folder.")
    ] = "compact",
    p_angle: Annotated[
        str | None,
        typer.Option(
            metavar="DEG", help="Solar north, counter-clockwise from up; 'ephemeris' if celestial north is up."
        ),
    ] = None,
    b0: Annotated[float | None, typer.Option(metavar="DEG", help="The latitude of the disk's centre.")] = None,
    mirrored: Annotated[
        bool | None, typer.Option("--mirrored/--not-mirrored", help="With north turned up, west is on the left.")
    ] = None,
    row_order: Annotated[
        str | None, typer.Option(metavar="top-down|bottom-up", help="Where the file's first row is displayed.")
    ] = None,
    time: Annotated[
        datetime | None,
        typer.Option(
            parser=datetime.fromisoformat, metavar="ISO8601", help="The time of a single image; UTC by default."
        ),
    ] = None,
    threshold: Annotated[float, typer.Option(help="The probability above which a pixel is filament.")] = 0.5,
    min_area_mm2: Annotated[float, typer.Option(help="Leave out smaller filaments (square megametres).")] = 60.0,
    time_zone: TimeZone = None,
    pictures: Pictures = True,
    labelme: Labelme = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
) -> None:
    """Solar filaments in full-disk H-alpha images. Options override the files' headers."""
    from skysea.filaments.detect import detect_filaments
    from skysea.filaments.detector import FilamentDetector
    from skysea.filaments.orientation import Orientation

    with plain_errors():
        orientation = Orientation(p_angle, b0, mirrored, row_order)  # type: ignore[arg-type]
        detector = FilamentDetector(model, orientation, threshold, min_area_mm2)
        found = detect_filaments(
            inputs,
            out,
            detector,
            time,
            pictures,
            labelme=labelme,
            workers=workers,
            scheduler=scheduler,
            time_zone=time_zone,
        )
    _summarise(found, "filaments", out)


@detect.command()
def eddies(
    inputs: NetCDF,
    out: Out,
    model: Annotated[str, typer.Option(metavar="NAME_OR_DIR", help="contours, or a model folder.")] = "contours",
    variable: Variable = None,
    units: Units = None,
    high_pass_km: HighPass = None,
    min_radius_km: Annotated[float | None, typer.Option(help="For contours; by default 25.")] = None,
    max_radius_km: Annotated[float | None, typer.Option(help="For contours; by default 500.")] = None,
    min_amplitude_m: Annotated[float | None, typer.Option(help="For contours; by default 0.004.")] = None,
    max_shape_error: Annotated[float | None, typer.Option(help="For contours; by default 0.55.")] = None,
    time_zone: TimeZone = None,
    pictures: Pictures = True,
    labelme: Labelme = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
) -> None:
    """Ocean eddies in gridded sea level, tracked through time."""
    from skysea.eddies.detect import detect_eddies
    from skysea.eddies.detector import EddyDetector
    from skysea.eddies.reading import Reading

    limits = {"min_radius_km": min_radius_km, "max_radius_km": max_radius_km}
    limits |= {"min_amplitude_m": min_amplitude_m, "max_shape_error": max_shape_error}
    with plain_errors():
        given = {name: value for name, value in limits.items() if value is not None}
        detector = EddyDetector(model, Reading(variable, units, high_pass_km), **given)
        found = detect_eddies(
            inputs, out, detector, pictures, labelme=labelme, workers=workers, scheduler=scheduler, time_zone=time_zone
        )
    _summarise(found, "eddies", out)


@detect.command()
def waves(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="HDF5, FITS, PNG or TIFF frames, or folders.")
    ],
    camera: Annotated[Path, typer.Option(metavar="FILE", help="YAML from `skysea calibrate`, or a MANGO .ini.")],
    out: Out,
    model: Annotated[str, typer.Option(metavar="NAME_OR_DIR", help="compact, spectral or a model folder.")] = "compact",
    threshold: Annotated[float | None, typer.Option(help="The least score; by default the model's own.")] = None,
    min_stars: Annotated[int, typer.Option(min=0, help="A frame with fewer stars is cloudy.")] = 20,
    screening: Annotated[bool, typer.Option(help="Skip cloudy, moonlit and twilight frames.")] = True,
    time_zone: TimeZone = None,
    pictures: Pictures = True,
    labelme: Labelme = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
) -> None:
    """Gravity waves in raw all-sky airglow frames from one camera."""
    from skysea.waves.detect import detect_waves
    from skysea.waves.detector import WaveDetector

    with plain_errors():
        detector = WaveDetector(camera, model, threshold, min_stars, screening)
        found = detect_waves(
            inputs, out, detector, pictures, labelme=labelme, workers=workers, scheduler=scheduler, time_zone=time_zone
        )
    _summarise(found, "sightings of waves", out)


@detect.command()
def fronts(
    inputs: Scans,
    out: Out,
    model: Annotated[
        str, typer.Option(metavar="NAME_OR_DIR", help="compact, thin_lines or a model folder.")
    ] = "compact",
    site: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="The radar, if its files hold no position.")
    ] = None,
    stations: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV file of station, lat and lon.")] = None,
    place: Annotated[str | None, typer.Option(metavar="LAT,LON", help="Report when each front arrives here.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The least score; by default the model's own.")] = None,
    range_km: Annotated[float | None, typer.Option(help="How far to look; by default the model's own.")] = None,
    pictures: Pictures = True,
    labelme: Labelme = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
) -> None:
    """Gust fronts in the lowest sweep of radar volumes, with their motion."""
    from skysea.fronts.detect import detect_fronts
    from skysea.fronts.detector import FrontDetector

    with plain_errors():
        detector = FrontDetector(model, threshold, range_km)
        found = detect_fronts(
            inputs,
            out,
            detector,
            site,
            stations,
            place,
            pictures,
            labelme=labelme,
            workers=workers,
            scheduler=scheduler,
        )
    _summarise(found, "fronts", out)


def _summarise(catalogue: "Catalogue", noun: str, out: Path) -> None:
    list_faults(catalogue.frames, "frames.csv")
    done = sum(frame["status"] == "ok" for frame in catalogue.frames)
    typer.echo(f"{catalogue.count} {noun} from {done} of {len(catalogue.frames)} frames, written to {out}")
    if catalogue.reused:
        typer.echo("  went on from an earlier run, whose finished frames were kept")
    messages = (frame["message"] for frame in catalogue.frames if frame["status"] == "ok")
    for note, count in Counter(note for text in messages for note in text.split("; ") if note).most_common(6):
        typer.echo(f"  in {count} of the frames: {note}")
    if catalogue.failed:
        raise typer.Exit(1)
