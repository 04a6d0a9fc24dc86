"""JSON schemas, made from the types of the answers."""

from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict

Schema = dict[str, Any]

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def schema_of(shape: Any, named: dict[str, Schema]) -> Schema:
    """A TypedDict gives a reference, and its own schema is added to `named`."""
    origin, arguments = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        properties = {key: schema_of(value, named) for key, value in shape.__annotations__.items()}
        required = [key for key in properties if key in shape.__required_keys__]
        named[shape.__name__] = {"type": "object", "properties": properties, "required": required}
        return {"$ref": f"#/components/schemas/{shape.__name__}"}
    if origin is NotRequired:
        return schema_of(arguments[0], named)
    if origin is Annotated:
        return schema_of(arguments[0], named) | {"description": arguments[1]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": [schema_of(option, named) for option in arguments]}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0], named)}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1], named)}
    return {} if shape is object else {"type": _PLAIN[shape]}
