"""A subject's model from its folder."""

import pkgutil
from functools import partial
from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.vision.model_folder import model_folder, read_description, read_weights


def find_model(name_or_folder: str | Path, shipped: Path) -> Path:
    names = sorted(folder.name for folder in shipped.glob("*/"))
    if name_or_folder in names:
        return shipped / name_or_folder
    if not Path(name_or_folder).is_dir():
        raise InputError(f"the model {name_or_folder} is neither a folder nor one of {', '.join(names)}")
    return model_folder(Path(name_or_folder))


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
    try:
        model = pkgutil.resolve_name(f"{known[name]}:{name}")(**description.arguments)
        if name in classical:
            return model
        from skysea.vision.inference import ReadyNetwork

        return ReadyNetwork(model, read_weights(folder), partial(pkgutil.resolve_name(predict), **options))
    except (TypeError, RuntimeError) as error:
        raise InputError(f"the files in {folder} do not fit a {name}: {str(error).splitlines()[0]}") from error
