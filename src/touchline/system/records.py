"""Reading JSON into checked records, with errors that name the file and the place."""

import json
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from touchline.domain.errors import DataError, TouchlineError

Record = TypeVar("Record")


def parse_json(
    data: bytes, shape: TypeAdapter[Record], source: object, error: type[TouchlineError] = DataError
) -> Record:
    """Parse `data`, in any of JSON's encodings. `source` names it in errors."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as broken:
        raise error(f"{source}: not valid JSON: {broken}") from broken
    return check_shape(value, shape, source, error)


def check_shape(
    value: object,
    shape: TypeAdapter[Record],
    source: object,
    error: type[TouchlineError] = DataError,
) -> Record:
    try:
        return shape.validate_python(value)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place = ".".join(map(str, first["loc"])) or "top level"
        raise error(f"{source}: {place}: {first['msg']}") from invalid
