"""Choosing a classical model's settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

Model = TypeVar("Model", bound=Any)


def one_at_a_time(model: Model, choices: Mapping[str, Sequence[Any]], score: Callable[[Model], Any]) -> Model:
    """The best value of each setting in turn, twice over."""
    scored = cache(score)
    for name, values in 2 * list(choices.items()):
        model = max((replace(model, **{name: value}) for value in values), key=scored)
    return model
