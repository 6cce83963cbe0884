"""`tooldefer call`: running a file of calls."""

from collections.abc import Callable, Iterator
from typing import Any

from ..source.canonical import strict_json
from ..source.deterministic_tools import execute_tool_call
from ..source.lines import read_lines


def run_calls(path: str, toolset: str = "v1") -> Iterator[dict[str, Any]]:
    """The result of the call on each line. A line that is not JSON gives an error as its result."""
    execute = _executor(toolset)
    for place, line in read_lines(path):
        try:
            result = execute(strict_json(line))
        except ValueError as error:
            message = f"{place}: {error}"
            result = {"tool": None, "status": "error", "code": "invalid_call", "message": message}
        yield result


def _executor(toolset: str) -> Callable[[Any], dict[str, Any]]:
    if toolset == "v1":
        return execute_tool_call
    # Loading any toolset takes longer than running a few calls of v1 does.
    from ..manifest.toolsets import load_toolset

    return load_toolset(toolset).contract.execute
