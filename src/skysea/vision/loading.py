"""A subject's model from its folder."""

import pkgutil
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.vision.model_folder import model_folder, read_description, read_weights
from skysea.vision.running import GRAPH, ExportedNetwork

_PACKAGE = Path(__file__).parent.parent


class Reloading:
    """A detector that travels to a worker without its cached properties, such as its model, and loads them there."""

    def __getstate__(self) -> dict[str, Any]:
        kind = type(self)
        return {k: v for k, v in vars(self).items() if not isinstance(getattr(kind, k, None), cached_property)}


def shipped_models(subject: str) -> Path:
    return _PACKAGE / subject / "shipped"


def find_model(name_or_folder: str | Path, subject: str) -> Path:
    shipped = shipped_models(subject)
    names = sorted(folder.name for folder in shipped.glob("*/"))
    if name_or_folder in names:
        return shipped / name_or_folder
    if not Path(name_or_folder).is_dir():
        others = f", nor one of {', '.join(names)}" if names else ""
        raise InputError(f"the model {name_or_folder} is not a folder{others}")
    return model_folder(Path(name_or_folder)).absolute()


def load(
    folder: Path, subject: str, classical: dict[str, str], networks: dict[str, str], predict: str, **options: Any
) -> Any:
    """The tables give each known architecture's module, and `predict`, given `options`, runs a network.

    They are names, not imports, so that a classical model loads without torch.
    """
    description = read_description(folder)
    name, known = description.architecture, classical | networks
    if description.subject != subject or name not in known:
        raise InputError(f"{folder} holds a {name} for {description.subject}, which is not a known model of {subject}")
    if folder.parent == shipped_models(subject) and (folder / GRAPH).exists():
        return partial(pkgutil.resolve_name(predict), ExportedNetwork(folder), **options)
    try:
        model = pkgutil.resolve_name(f"{known[name]}:{name}")(**description.arguments)
        if name in classical:
            return model
        from skysea.vision.inference import ReadyNetwork

        return ReadyNetwork(model, read_weights(folder), partial(pkgutil.resolve_name(predict), **options))
    except (TypeError, RuntimeError, LookupError, MemoryError) as error:
        raise InputError(f"the files in {folder} do not fit a {name}: {str(error).splitlines()[0]}") from error
