"""The registry, the row types, canonical JSON and the number reader."""

from .canonical import canonical_json
from .deterministic_tools import TOOL_FUNCTIONS, execute_tool_call
from .errors import CheckError, InputError
from .text.numbers import Number, read_numbers
from .trajectory import Call, Trajectory

__all__ = [
    "TOOL_FUNCTIONS",
    "Call",
    "CheckError",
    "InputError",
    "Number",
    "Trajectory",
    "canonical_json",
    "execute_tool_call",
    "read_numbers",
]
