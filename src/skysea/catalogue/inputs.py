"""The files that a command was pointed at."""

from collections.abc import Iterable
from pathlib import Path

from skysea.errors import InputError
from skysea.files import files_under

MARKER, DRAFTS_MARKER = ".skysea-output", ".skysea-drafts"


def list_inputs(
    inputs: str | Path | Iterable[str | Path], suffixes: tuple[str, ...] = ("",), but: tuple[str, ...] = ()
) -> list[str]:
    """Named files as given, and the matching files at any depth in folders, each once.

    Folders that `detect` wrote are passed over, or their results would come back as inputs.
    """
    found: dict[Path, str] = {}
    for given in [inputs] if isinstance(inputs, str | Path) else inputs:
        sources = [str(given)]
        if (folder := Path(given)).is_dir():
            outputs = [marker.parent for marker in folder.rglob(MARKER)]
            outputs += [marker.parent for marker in folder.glob(f"*/**/{DRAFTS_MARKER}")]
            files = [path for path in files_under(folder) if path.name.lower().endswith(suffixes)]
            files = [path for path in files if not path.name.lower().endswith(but)]
            sources = [str(path) for path in files if not any(map(path.is_relative_to, outputs))]
            if not sources:
                kinds = f" ({', '.join(suffixes)})" if any(suffixes) else ""
                raise InputError(f"{given} holds no file of a known kind{kinds}")
        for source in sources:
            # The same path, but one that a spreadsheet will not take for a formula.
            safe = f"./{source}" if source.startswith(("=", "+", "-", "@", "\t", "\r")) else source
            found.setdefault(Path(source).resolve(), safe)
    return list(found.values())
