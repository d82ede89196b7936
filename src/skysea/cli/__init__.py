"""The `skysea` command. Each command imports what it needs, so that `--help` is quick."""

import atexit
import gc

import typer

from skysea.cli import clouds, detect, pipeline, prepare
from skysea.cli.shared import STYLE

app = typer.Typer(help="Find things in images of the Sun, the sky and the sea.", add_completion=False, **STYLE)
app.add_typer(detect.detect, name="detect")
app.add_typer(clouds.generate, name="generate")
app.add_typer(clouds.classify, name="classify")
app.add_typer(prepare.draw, name="draw")
app.add_typer(prepare.commands)
app.add_typer(pipeline.commands)


@app.callback()
def _spare_the_collector() -> None:
    # Searching the libraries' objects for cycles, as they load and again at exit, is a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
