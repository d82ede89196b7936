"""`skysea generate` and `skysea classify`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from skysea.cli.shared import STYLE, Out, list_faults, plain_errors

generate = typer.Typer(help="Make synthetic images with a trained generator.", **STYLE)
classify = typer.Typer(help="Sort images into classes with a trained classifier.", **STYLE)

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

    with plain_errors():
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

    with plain_errors():
        rows = classify_clouds(inputs, out, model)
    list_faults(rows, "classes.csv")
    counts = Counter(row["class"] for row in rows if row["status"] == "ok")
    typer.echo(f"{counts.total()} of {len(rows)} images classed, written to {out}")
    for name, count in counts.most_common():
        typer.echo(f"  {count} {name}")
    if counts.total() < len(rows):
        raise typer.Exit(1)
