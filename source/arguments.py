"""One argument of a user's tool: its kind, where it stands, and what may be said of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from .roles import Role

Kind = Literal[
    "number",
    "numbers",
    "change",
    "date",
    "dates",
    "year",
    "text",
    "texts",
    "choice",
    "boolean",
    "mask",
    "places",
]
Where = Literal["grounding", "claim"]

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
#: Names that the decorator, a Claim or a row's evidence has another use for.
TAKEN_NAMES = ("operation", "filter", "wrong", "actual", "also", "absent", "unit")
LIST_KINDS = ("numbers", "dates", "texts", "mask")
#: The years that are read as such where they stand alone.
YEARS = range(1800, 2100)
MAX_CHOICES = 256

_ROLES = {"change": Role.CLAIMED_CHANGE, "mask": Role.MASK, "places": Role.PRECISION}


@dataclass(frozen=True)
class Argument:
    """One argument of a tool. Its description is shown to the model.

    `choices` lists the values of a "choice", or maps each value of a "choice" or a "boolean" to
    the words that say it. The value that has no words is meant where a text says none of the
    others. `where` is the text that holds the argument, and an `optional` one may be in neither.
    """

    kind: Kind
    description: str
    _: KW_ONLY
    choices: Sequence[str | int] | Mapping[Any, Sequence[str]] = ()
    where: Where = "grounding"
    optional: bool = False

    @property
    def is_option(self) -> bool:
        """Whether it is one of a few values, which a text says in words of its own."""
        return self.kind in ("choice", "boolean")

    @property
    def is_basic(self) -> bool:
        """Whether the frame in `declared_tools.py` can read it."""
        is_copied = self.where == "grounding" and not self.optional
        return is_copied and not self.is_option and self.kind != "year"

    @cached_property
    def words(self) -> dict[Any, tuple[str, ...]]:
        """Each of its values, with the words that say it."""
        if not isinstance(self.choices, Mapping):
            return {value: (str(value).replace("_", " "),) for value in self.choices}
        values = (True, False) if self.kind == "boolean" else self.choices
        return {value: tuple(self.choices.get(value, ())) for value in values}

    @property
    def unsaid(self) -> Any:
        """The value that is meant where a text says none; None if there is no such value."""
        return next((value for value, words in self.words.items() if not words), None)

    def role(self, name: str) -> Role:
        """Its role under this name, which says how it must stand in the text."""
        if self.kind in _ROLES:
            return _ROLES[self.kind]
        if name == "claimed":
            return Role.CLAIMED if self.kind == "number" else Role.CLAIMED_TEXT
        if self.is_option:
            return Role.OPTION
        if self.where == "claim":
            return Role.FROM_CLAIM
        return Role.OPERAND if self.kind in ("number", "numbers") else Role.TEXT


def argument_faults(name: str, given: object) -> Iterator[str]:
    """What is wrong with a declared argument. Only the first fault may be read."""
    if not isinstance(given, Argument):
        yield f'must describe {name} as in {name}=Argument("number", "What it is.")'
        return
    if given.kind not in get_args(Kind):
        kinds = ", ".join(get_args(Kind))
        yield (
            f"gives {name} the kind {given.kind!r}, but the kinds are: {kinds}. Every quantity "
            'is a "number", which a call writes as a string because floats are not exact'
        )
    if name in TAKEN_NAMES or not NAME.fullmatch(name):
        yield f"needs another name for {name}; these are taken: {', '.join(TAKEN_NAMES)}"
    for kind, owner in (("places", "decimal_places"), ("mask", "include")):
        if (name == owner) != (given.kind == kind):
            yield (
                f'gives {name} the kind "{given.kind}", '
                f'but {owner}, and only that, has the kind "{kind}"'
            )
    if given.kind == "change" and name != "claimed":
        yield 'can give the kind "change" only to claimed'
    yield from _place_faults(name, given)
    if given.is_option:
        yield from _choice_faults(name, given)
    elif given.choices:
        yield f'gives {name} choices, so its kind must be "choice" or "boolean"'


def _place_faults(name: str, given: Argument) -> Iterator[str]:
    if given.where not in get_args(Where):
        yield f'gives {name} where={given.where!r}, but it is "grounding" or "claim"'
    if given.optional and name in ("claimed", "decimal_places", "include"):
        yield f"cannot make {name} optional"
    if given.where == "claim" and given.kind in LIST_KINDS:
        yield f"cannot take the list {name} from the claim"
    if given.where == "claim" and name in ("value", "bare", "number"):
        yield f"needs another name for {name}, since {{{name}}} in a wording is the claimed value"


def _choice_faults(name: str, given: Argument) -> Iterator[str]:
    choices = given.choices
    is_mapping = isinstance(choices, Mapping)
    if given.kind == "boolean":
        if not (is_mapping and choices and all(type(value) is bool for value in choices)):
            yield f'needs the words that say {name}, as in choices={{True: ["inclusive"]}}'
    else:
        is_list = is_mapping or isinstance(choices, list | tuple)
        if not is_list or not 1 <= len(choices) <= MAX_CHOICES:
            yield f'needs 1 to {MAX_CHOICES} values for {name}, as in choices=["km", "mi"]'
        if not all(map(is_choice, choices)):
            yield f"needs each choice of {name} to be a str that is not empty, or an int"
    for words in choices.values() if is_mapping else ():
        if not isinstance(words, list | tuple) or not all(map(_is_phrase, words)):
            yield f'needs a list of words for each choice of {name}, as in "mi": ["miles"]'

    if sum(not words for words in given.words.values()) > 1:
        yield f"needs words for all choices of {name} but one"
    meanings: dict[str, object] = {}
    for value, words in given.words.items():
        for word in words:
            if meanings.setdefault(word, value) != value:
                yield f"has {word!r} among the words of two choices of {name}"


def is_choice(value: object) -> bool:
    """Whether a call can hold the value, so that every reader of a release loads it unchanged."""
    return _is_phrase(value) or (type(value) is int and abs(value) < 2**53)


def _is_phrase(word: object) -> bool:
    return isinstance(word, str) and bool(word.strip())
