"""The source of an unfinished toolset. Text from a schema enters it only as a string literal."""

import textwrap
from collections.abc import Sequence

from .listing import quoted
from .parameters import Parameter
from .stubs import Stub

_WIDTH = 100
_INDENT = "    "

_OPENING = '''\
"""A toolset from tool schemas. Replace each TODO, and check each kind and where="claim".

`tooldefer preview --toolset THIS_FOLDER` says what is still lacking, and then shows rows.
"""

from tooldefer.manifest.authoring import TODO, Argument, Claim, Fact, Toolset

toolset = Toolset({name})  # If a tool imports numpy, say, add packages=["numpy"].
'''
_CLAIMS = """\
def {scene}(rng):
    # Return a grounding about a few things, and its facts. Draw only from rng. For example:
    #     mass = Fact(rng.randint(5, 90), "the mass of the crate", "{{}} kg")
    #     return f"The crate weighs {{mass}}.", [mass]
    return TODO


@toolset.claims(
    {name},
    on={scene},
    # Eight or so statements and questions, each with {slots}.
    wordings=[TODO],
)
def {claims}(facts, rng):
    # Pick facts, and return Claim(the true value, ...) with the operands by name:
{operands}
    return TODO
"""


def toolset_source(name: str, stubs: Sequence[Stub]) -> str:
    """The whole file."""
    parts = [_OPENING.format(name=_literal(name))]
    for stub in stubs:
        parts += [_tool(stub), _claims(stub)]
    return "\n\n".join(parts)


def _tool(stub: Stub) -> str:
    signature = _signature(stub.arguments)
    keywords = [line for argument in stub.arguments for line in _argument(argument)]
    keywords += _stated(stub)
    keywords += [
        'unit=TODO,  # Of the result: "percent", that of the "operands" as for a sum, or "other".',
        *_comment(f"The same value, worked out another way: lambda {signature}: ..."),
        "oracle=TODO,",
    ]
    body = [
        *_docstring(stub.description if stub.description.strip() else "TODO"),
        "return TODO  # The actual value. Raise ValueError where there is none.",
    ]
    lines = [
        *(line for note in stub.notes for line in _comment(f"{stub.name}: {note}.")),
        "@toolset.tool(",
        *(_INDENT + line for line in keywords),
        ")",
        f"def {stub.name}({signature}):",
        *(_INDENT + line for line in body),
    ]
    return "\n".join(lines) + "\n"


def _stated(stub: Stub) -> list[str]:
    """The arguments that hold what the claim states."""
    claimed = stub.stated.get("claimed", Parameter("claimed", kind="number"))
    places = stub.stated.get("decimal_places", Parameter("decimal_places"))
    what = _literal(claimed.description or "The result that the claim states.")
    lines = [
        '# A "number", or a "change" that "fell" makes negative, a "date", a "year" or a "text".',
        *_call("claimed", [_literal(claimed.kind), what]),
    ]
    has_fractions = any(
        argument.kind in ("number", "numbers") and not argument.is_whole
        for argument in stub.arguments
    )
    if claimed.kind == "number" and (has_fractions or places.kind):
        how_many = _literal(places.description or "How many decimals the claim writes.")
        lines += _call("decimal_places", ['"places"', how_many])
        lines.append("floats=True,  # Without this, numbers are exact Fractions.")
    return lines


def _argument(argument: Parameter) -> list[str]:
    notes = [line for note in argument.notes for line in _comment(f"{argument.name}: {note}.")]
    if not argument.kind:
        if argument.description:
            notes += _comment(f"Its description: {_literal(argument.description)}")
        return [*notes, f"{argument.name}=TODO,  # Give it as simpler arguments, or remove it."]

    description = _literal(argument.description) if argument.description.strip() else "TODO"
    parts = [_literal(argument.kind), description]
    if argument.kind == "boolean":
        is_default = argument.default is True
        notes.append(f"# The words by which a text says that it is {not is_default}.")
        parts.append(f"choices={{{not is_default}: [TODO]}}")
    elif argument.kind == "choice":
        notes.append('# If texts use other words, list them: choices={"km": ["kilometres", "km"]}.')
        parts.append(f"choices={_literal(argument.choices)}")
    if argument.is_from_claim:
        parts.append('where="claim"')
    if _is_optional(argument):
        parts.append("optional=True")
    if argument.default is not None and _default(argument) is None and argument.kind != "boolean":
        notes += _comment(f"Its default in the schema is {quoted(argument.default)}.")
    return [*notes, *_call(argument.name, parts)]


def _is_optional(argument: Parameter) -> bool:
    """A Boolean that a text does not say has its other value, so a call always gives it."""
    return argument.optional and argument.kind != "boolean"


def _default(argument: Parameter) -> str | int | float | None:
    """Its default in the schema, if that is a value such as its function takes."""
    types = {"number": (int, float), "year": (int,), "text": (str,), "choice": (str, int)}
    return argument.default if type(argument.default) in types.get(argument.kind, ()) else None


def _signature(arguments: Sequence[Parameter]) -> str:
    required = [argument.name for argument in arguments if not _is_optional(argument)]
    optional = [
        f"{argument.name}={_literal(_default(argument))}"
        for argument in arguments
        if _is_optional(argument)
    ]
    return ", ".join(required + optional)


def _claims(stub: Stub) -> str:
    slots = ["{value}"]
    operands: list[str] = []
    for argument in stub.arguments:
        if argument.is_from_claim:
            slots.append(f"{{{argument.name}}}")
        if argument.is_from_claim or argument.kind == "choice":
            given = "its plain value"
        else:
            given = "a list of Facts" if argument.kind.endswith("s") else "a Fact"
        or_none = ", or None" if _is_optional(argument) else ""
        operands.append(f"{_INDENT}#     {argument.name}: {given}{or_none}")
    if any(argument.name == "value" for argument in stub.arguments):
        operands.append(f"{_INDENT}# In a wording {{value}} is the result, and never this operand.")
    return _CLAIMS.format(
        name=stub.name,
        scene=stub.scene,
        claims=stub.claims,
        slots=", ".join(slots),
        operands="\n".join(operands),
    )


def _call(name: str, parts: list[str]) -> list[str]:
    line = f"{name}=Argument({', '.join(parts)}),"
    if len(_INDENT + line) <= _WIDTH:
        return [line]
    return [f"{name}=Argument(", *(f"{_INDENT}{part}," for part in parts), "),"]


def _docstring(text: str) -> list[str]:
    """The prompt has a docstring on one line, so it may be broken at any space."""
    return _wrapped(f'""{_literal(" ".join(text.split()))}""')


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in _wrapped(text)]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH - 6, break_long_words=False, break_on_hyphens=False)


def _literal(value: object) -> str:
    """Python source for a string, a number, None or a list of them, on one printable line."""
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if not isinstance(value, str):
        return repr(value)
    return '"' + "".join(map(_escaped, value)) + '"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else ascii(character)[1:-1]
