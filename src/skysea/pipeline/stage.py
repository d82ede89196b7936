"""What the scripts in stages/ share. It imports nothing heavy, so a left-out run ends at once."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skysea.errors import InputError
from skysea.files import write_text


@contextmanager
def stage_arguments() -> Iterator[list[Path]]:
    """The paths that dvc.yaml passes. A fault in the user's input, or a full disk, ends the stage in one line."""
    try:
        yield [Path(argument) for argument in sys.argv[1:]]
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


def leave_out(out: Path) -> None:
    write_text(out / "left-out.txt", "This profile leaves this run out. See `profiles` in params.yaml.\n")


def workspace() -> Path:
    """The user's workspace, also while DVC runs an experiment in a temporary copy of it."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def state_folder(name: str, root: Path | None = None) -> Path:
    """A place for what must outlive a stage's outputs, which DVC deletes before each run."""
    folder = (root or workspace()) / ".skysea" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
