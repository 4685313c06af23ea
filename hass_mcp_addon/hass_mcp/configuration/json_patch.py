"""Apply a JSON Patch (RFC 6902) to a configuration."""

from collections.abc import Sequence

import orjson
lazy import jsonpatch
lazy import jsonpointer

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.configuration.parser import parse_config

MAX_OPERATIONS = 200

_MAX_ERROR_LENGTH = 200


def apply_json_patch(config: JsonObject, operations: Sequence[JsonObject]) -> JsonObject:
    """Return a patched copy of `config`. Raise `ConflictError` if a `test` operation fails."""
    if len(operations) > MAX_OPERATIONS:
        raise InvalidInputError(f"patch has at most {MAX_OPERATIONS} operations.")
    result = orjson.loads(orjson.dumps(config))
    for index, operation in enumerate(operations):
        try:
            result = jsonpatch.apply_patch(result, [operation], in_place=True)
        except jsonpatch.JsonPatchTestFailed as error:
            raise ConflictError(f"patch[{index}] failed: {str(error)[:_MAX_ERROR_LENGTH]}") from None
        except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError) as error:
            raise InvalidInputError(
                f"patch[{index}] is invalid: {str(error)[:_MAX_ERROR_LENGTH]}. An operation has the form "
                '{"op": "replace", "path": "/actions/0/delay", "value": 5}.',
                top_level_keys=list(config),
            ) from None
        if operation["op"] == "copy":  # Each copy can double the size, and the parser enforces its limit.
            parse_config(result, "result of patch")
    if not isinstance(result, dict) or not result:
        raise InvalidInputError("The result of patch must be an object, and not empty.")
    parse_config(result, "result of patch")
    return result
