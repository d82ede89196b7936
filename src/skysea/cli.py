"""The `skysea` command. Each command imports what it needs, so that `--help` is quick."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skysea.errors import InputError

if TYPE_CHECKING:
    from skysea.catalogue.output import Catalogue

_MOST_LISTED = 20
_STYLE: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None, "pretty_exceptions_enable": False}
app = typer.Typer(help="Find things in images of the Sun, the sky and the sea.", add_completion=False, **_STYLE)
detect = typer.Typer(help="Turn instrument files into a catalogue in physical units.", **_STYLE)
draw = typer.Typer(help="Make pictures to label from files that Labelme cannot open.", **_STYLE)
generate = typer.Typer(help="Make synthetic images with a trained generator.", **_STYLE)
classify = typer.Typer(help="Sort images into classes with a trained classifier.", **_STYLE)
app.add_typer(detect, name="detect")
app.add_typer(generate, name="generate")
app.add_typer(classify, name="classify")
app.add_typer(draw, name="draw")

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier result to replace.")]
Pictures = Annotated[bool, typer.Option(help="Write overlays and index.html.")]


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
    pictures: Pictures = True,
) -> None:
    """Solar filaments in full-disk H-alpha images. Options override the files' headers."""
    from skysea.filaments.detect import detect_filaments
    from skysea.filaments.detector import FilamentDetector
    from skysea.filaments.orientation import Orientation

    with _plain_errors():
        orientation = Orientation(p_angle, b0, mirrored, row_order)  # type: ignore[arg-type]
        detector = FilamentDetector(model, orientation, threshold, min_area_mm2)
        _summarise(detect_filaments(inputs, out, detector, time, pictures), "filaments", out)


NetCDF = Annotated[list[str], typer.Argument(metavar="INPUT...", help="NetCDF files of sea level, or folders.")]
Variable = Annotated[str | None, typer.Option(metavar="NAME", help="By default sla, else adt, zos or ssh.")]
Units = Annotated[str | None, typer.Option(metavar="m|cm|mm", help="By default the variable's own.")]
HighPass = Annotated[
    float | None, typer.Option(metavar="KM", help="Remove longer waves; 0 for none. By default 500, but not for sla.")
]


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
    pictures: Pictures = True,
) -> None:
    """Ocean eddies in gridded sea level, tracked through time."""
    from skysea.eddies.detect import detect_eddies
    from skysea.eddies.detector import EddyDetector
    from skysea.eddies.reading import Reading

    limits = {"min_radius_km": min_radius_km, "max_radius_km": max_radius_km}
    limits |= {"min_amplitude_m": min_amplitude_m, "max_shape_error": max_shape_error}
    with _plain_errors():
        given = {name: value for name, value in limits.items() if value is not None}
        detector = EddyDetector(model, Reading(variable, units, high_pass_km), **given)
        _summarise(detect_eddies(inputs, out, detector, pictures), "eddies", out)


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
    pictures: Pictures = True,
) -> None:
    """Gravity waves in raw all-sky airglow frames from one camera."""
    from skysea.waves.detect import detect_waves
    from skysea.waves.detector import WaveDetector

    with _plain_errors():
        detector = WaveDetector(camera, model, threshold, min_stars, screening)
        _summarise(detect_waves(inputs, out, detector, pictures), "sightings of waves", out)


Scans = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="CINRAD, NEXRAD Level II, ODIM or CfRadial files, or folders.")
]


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
) -> None:
    """Gust fronts in the lowest sweep of radar volumes, with their motion."""
    from skysea.fronts.detect import detect_fronts
    from skysea.fronts.detector import FrontDetector

    with _plain_errors():
        detector = FrontDetector(model, threshold, range_km)
        _summarise(detect_fronts(inputs, out, detector, site, stations, place, pictures), "fronts", out)


Trained = Annotated[Path, typer.Option(metavar="DIR", help="A model folder from the pipeline.")]


@generate.command("clouds")
def generate_clouds(
    model: Trained,
    count: Annotated[int, typer.Option(metavar="N", help="How many in all, shared evenly by the classes.")],
    out: Out,
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="NAME", help="Only this; repeat for more.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same images.")] = 0,
    images: Annotated[
        list[str] | None, typer.Option(metavar="INPUT", help="Class folders of seed images, for a U-Net.")
    ] = None,
) -> None:
    """Weather images in class folders, marked as synthetic, with a contact sheet."""
    from skysea.clouds.generate import generate_clouds

    with _plain_errors():
        counts = generate_clouds(model, count, out, classes or (), seed, images or ())
    typer.echo(f"{count} synthetic images of {', '.join(counts)}, written to {out}")


@classify.command("clouds")
def classify_clouds(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="JPEG, PNG, TIFF, BMP or WebP files, or folders.")
    ],
    model: Trained,
    out: Out,
) -> None:
    """The class of each weather image, and every class's probability."""
    from skysea.clouds.classify import classify_clouds

    with _plain_errors():
        rows = classify_clouds(inputs, out, model)
    _list_faults(rows, "classes.csv")
    counts = Counter(row["class"] for row in rows if row["status"] == "ok")
    typer.echo(f"{counts.total()} of {len(rows)} images classed, written to {out}")
    for name, count in counts.most_common():
        typer.echo(f"  {count} {name}")
    if counts.total() < len(rows):
        raise typer.Exit(1)


@app.command()
def calibrate(
    stars: Annotated[Path, typer.Argument(help="Lines of name, azimuth, elevation, column and row.")],
    frame: Annotated[Path, typer.Option(metavar="FILE", help="Any frame of the camera, for its size and site.")],
    layer_km: Annotated[float, typer.Option(help="The emission's height: OH 87, green line 97, red line 250.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new YAML file.")],
) -> None:
    """Fit an all-sky camera to a list of stars."""
    from skysea.waves.calibration import calibrate

    with _plain_errors():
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
    from skysea.eddies.folder import draw_maps
    from skysea.eddies.reading import Reading

    with _plain_errors():
        typer.echo(f"{draw_maps(inputs, out, Reading(variable, units, high_pass_km))} charts written to {out}")


@draw.command("fronts")
def draw_fronts(
    inputs: Scans, out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]
) -> None:
    """Save each volume's lowest sweep as a picture, ready to label in Labelme and train on."""
    from skysea.fronts.pictures import draw_scans

    with _plain_errors():
        typer.echo(f"{draw_scans(inputs, out)} pictures written to {out}")


@app.command()
def report(
    results: Annotated[Path, typer.Argument(help="A file from results/, or a report's results.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html and a folder for the paper.")],
) -> None:
    """Rebuild a paper's tables and curves from its run records, without data or models."""
    from skysea.files import read_json
    from skysea.pipeline.report import write_index, write_report
    from skysea.pipeline.results import Results

    with _plain_errors():
        loaded = Results(read_json(results))
        write_report(loaded, out / loaded.paper)
        typer.echo(write_index(out, sorted(file.parent.name for file in out.glob("*/section.html"))))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2) from error


def _summarise(catalogue: "Catalogue", noun: str, out: Path) -> None:
    _list_faults(catalogue.frames, "frames.csv")
    done = sum(frame["status"] == "ok" for frame in catalogue.frames)
    typer.echo(f"{catalogue.count} {noun} from {done} of {len(catalogue.frames)} frames, written to {out}")
    messages = (frame["message"] for frame in catalogue.frames if frame["status"] == "ok")
    for note, count in Counter(note for text in messages for note in text.split("; ") if note).most_common(6):
        typer.echo(f"  in {count} of the frames: {note}")
    if catalogue.failed:
        raise typer.Exit(1)


def _list_faults(rows: list[dict[str, Any]], file: str) -> None:
    for status in ("skipped", "failed"):
        frames = [frame for frame in rows if frame["status"] == status]
        for frame in frames[:_MOST_LISTED]:
            typer.echo(f"{status}: {frame['source']}: {frame['message']}", err=True)
        if len(frames) > _MOST_LISTED:
            typer.echo(f"{status}: {len(frames) - _MOST_LISTED} more, listed in {file}", err=True)
