"""Holds what a server sent against the type of the answer, so that the printers can rely on it."""

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict


@cache
def check_of(shape: Any) -> Callable[[Any], bool]:
    """Keys that the type does not know pass, since a newer server may have more to say."""
    origin, arguments = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        return _check_of_keys(shape)
    if origin in (Annotated, NotRequired):
        return check_of(arguments[0])
    if origin is Literal:
        return lambda value: value in arguments
    if origin in (Union, UnionType):
        options = [check_of(option) for option in arguments]
        return lambda value: any(fits(value) for fits in options)
    if origin is list:
        return lambda value: isinstance(value, list) and all(map(check_of(arguments[0]), value))
    if origin is dict:
        return lambda value: isinstance(value, dict) and all(map(check_of(arguments[1]), value.values()))
    kinds = (int, float) if shape is float else shape
    return lambda value: isinstance(value, kinds)


def _check_of_keys(shape: Any) -> Callable[[Any], bool]:
    checks = {key: check_of(annotation) for key, annotation in shape.__annotations__.items()}

    def fits(value: Any) -> bool:
        if not (isinstance(value, dict) and value.keys() >= shape.__required_keys__):
            return False
        return all(check(value[key]) for key, check in checks.items() if key in value)

    return fits
