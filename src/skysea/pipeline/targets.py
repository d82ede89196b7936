"""Config nodes that name a class or function with `_target_`.

A node's other keys are keyword arguments. What a stage supplies at run time is positional-only.
"""

import difflib
import inspect
import pkgutil
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import PydanticSchemaGenerationError, TypeAdapter, ValidationError

from skysea.errors import InputError

Node = dict[str, Any]
TARGET = "_target_"


def is_node(value: Any) -> bool:
    return isinstance(value, dict) and TARGET in value


def arguments(node: Node) -> dict[str, Any]:
    return {key: value for key, value in node.items() if key != TARGET}


def build(node: Node, *supplied: Any) -> Any:
    keywords = {key: build(value) if is_node(value) else value for key, value in arguments(node).items()}
    return pkgutil.resolve_name(node[TARGET])(*supplied, **keywords)


def with_setting(config: dict[str, Any], setting: str, value: Any) -> dict[str, Any]:
    """A copy in which a setting such as `train.task.crop_px` has the value."""
    key, _, rest = setting.partition(".")
    if not isinstance(config, dict) or key not in config:
        raise InputError(f"there is no setting {key}; {suggestion(key, config if isinstance(config, dict) else [])}")
    return config | {key: with_setting(config[key], rest, value) if rest else value}


def targets_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from [item] if key == TARGET else targets_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from targets_in(item)


def check(node: Node, where: str) -> None:
    """Hold the node's keys and values against its target's signature."""
    try:
        parameters = inspect.signature(pkgutil.resolve_name(node[TARGET])).parameters
    except (KeyError, ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{where}.{TARGET}: cannot find {node.get(TARGET)} ({error})") from error
    settable = {name: entry for name, entry in parameters.items() if entry.kind is not entry.POSITIONAL_ONLY}
    for key, value in arguments(node).items():
        if key not in settable:
            raise InputError(f"{where}.{key} is not a setting; {suggestion(key, settable)}")
        if is_node(value):
            check(value, f"{where}.{key}")
        elif settable[key].annotation is not inspect.Parameter.empty:
            try:
                TypeAdapter(settable[key].annotation).validate_python(value, strict=True)
            except PydanticSchemaGenerationError as error:
                raise InputError(f"{where}.{key} is {value!r}, but must be a node with a {TARGET}") from error
            except ValidationError as error:
                raise InputError(f"{where}.{key} is {value!r}: {error.errors()[0]['msg']}") from error
    for name, parameter in settable.items():
        if parameter.default is parameter.empty and name not in node:
            raise InputError(f"{where}.{name} is missing")


def suggestion(wrong: object, choices: Iterable[str]) -> str:
    known = sorted(choices)
    close = difflib.get_close_matches(str(wrong), known, 1)
    return f"did you mean {close[0]}?" if close else f"choose from: {', '.join(known)}"
