"""Wordings: the templates in `wordings/`, checked when loaded, and which of them each split may use."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..source.trajectory import Split
from .chance import pick
from .family import Draw, Unfit

Style = Literal["any", "question", "statement", "bound"]

#: How often a held-out split draws a wording, a domain or names that train never sees.
UNSEEN_SHARE = 0.25
_BRACKET = re.compile(r"\[([^\[\]|]*)\|([^\[\]|]*)\]")


class Wording(Struct, frozen=True):
    id: str
    #: Format strings for the two choices of each "[rose|fell]"; the same where there is none.
    rise: str
    fall: str
    directed: bool
    question: bool
    #: A hedge or a bound can stand before its value.
    qualifiable: bool
    #: The one split that may use it, where that is not train.
    owner: Split


def split_of(position: int) -> Split:
    """Of every eight wordings or names, the seventh is held out for validation and the eighth for the audit."""
    return "train" if position % 8 < 6 else "validation" if position % 8 == 6 else "audit"


def compile_wordings(form: str, templates: list[str]) -> list[Wording]:
    wordings: list[Wording] = []
    for position, template in enumerate(templates):
        slotted = template.replace("{bare}", "{value}")
        rise, fall = _BRACKET.sub(r"\1", slotted), _BRACKET.sub(r"\2", slotted)
        if (
            "[" in rise
            or "]" in rise
            or rise.count("{value}") > 1
            or template in templates[:position]
        ):
            raise ValueError(
                f"wording {position + 1} of {form} is malformed or repeated: {template}"
            )
        traits = rise != fall, "?" in template, "{bare}" not in template
        wordings.append(Wording(f"{form}.{position + 1}", rise, fall, *traits, split_of(position)))
    return wordings


@cache
def forms() -> dict[str, list[Wording]]:
    files = sorted((Path(__file__).parent / "data/wordings").glob("*.toml"))
    tables = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    return {
        form: compile_wordings(form, templates)
        for table in tables
        for form, templates in table.items()
    }


_STYLES: dict[Style, Callable[[Wording], bool]] = {
    "any": lambda wording: True,
    "question": lambda wording: wording.question,
    "statement": lambda wording: not wording.question,
    "bound": lambda wording: wording.qualifiable and not wording.question,
}


@cache
def _pool(form: str, owner: Split, style: Style) -> list[Wording]:
    return [
        wording for wording in forms()[form] if wording.owner == owner and _STYLES[style](wording)
    ]


def choose_wording(draw: Draw, form: str, style: Style) -> Wording:
    unseen = draw.split != "train" and draw.rng.random() < UNSEEN_SHARE
    pool = (unseen and _pool(form, draw.split, style)) or _pool(form, "train", style)
    if not pool:
        raise Unfit
    return pick(draw.rng, pool)
