"""Wordings: the templates that claims are written from, and which of them each split may use."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from ..source.trajectory import SPLITS, Split
from .chance import pick
from .family import Draw, Unfit
from .splits import draws_unseen, split_of

#: Which wordings will do: any, only statements, only those whose value can be a bound, or only
#: those that a further clause can follow.
Style = Literal["any", "statement", "bound", "opening"]

_BRACKET = re.compile(r"\[([^\[\]|]*)\|([^\[\]|]*)\]")
_AFTERTHOUGHT = re.compile(r"\{(?:value|number)\}.*,|, (?:an?|up) ")


class Wording(Struct, frozen=True):
    """One template, ready to be filled."""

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

    def suits(self, style: Style, questions_only: bool) -> bool:
        """Whether a claim in this style can use it."""
        if self.question:
            return style == "any"
        if questions_only:
            return False
        if style == "opening":
            return not _AFTERTHOUGHT.search(self.rise)
        return self.qualifiable or style != "bound"


class Form:
    """All the wordings of one meaning. Raises ValueError for a malformed or repeated template."""

    def __init__(self, name: str, templates: Sequence[str]) -> None:
        self.wordings = [_compile(name, templates, at) for at in range(len(templates))]
        self._pools: dict[tuple[Split, Style, bool], list[Wording]] = {}
        for split, style, questions_only in product(SPLITS, get_args(Style), (False, True)):
            self._pools[split, style, questions_only] = [
                wording
                for wording in self.wordings
                if wording.owner == split and wording.suits(style, questions_only)
            ]

    def choose(self, draw: Draw, style: Style = "any", questions_only: bool = False) -> Wording:
        """One of train's wordings or, now and then in another split, one that only it has."""
        pool = self._pools["train", style, questions_only]
        if draws_unseen(draw.rng, draw.split):
            pool = self._pools[draw.split, style, questions_only] or pool
        if not pool:
            raise Unfit
        return pick(draw.rng, pool)


def _compile(form: str, templates: Sequence[str], position: int) -> Wording:
    template = templates[position]
    slotted = template.replace("{bare}", "{value}")
    rise = _BRACKET.sub(r"\1", slotted)
    fall = _BRACKET.sub(r"\2", slotted)
    malformed = "[" in rise or "]" in rise or rise.count("{value}") > 1
    if malformed or template in templates[:position]:
        raise ValueError(f"wording {position + 1} of {form} is malformed or repeated: {template}")
    return Wording(
        id=f"{form}.{position + 1}",
        rise=rise,
        fall=fall,
        directed=rise != fall,
        question="?" in template,
        qualifiable="{bare}" not in template,
        owner=split_of(position),
    )


@cache
def forms() -> dict[str, Form]:
    """The forms of every file in `data/wordings/`, by name."""
    found: dict[str, Form] = {}
    for file in sorted((Path(__file__).parent / "data/wordings").glob("*.toml")):
        for name, templates in tomllib.loads(file.read_text(encoding="utf-8")).items():
            if name in found:
                raise ValueError(f"{file.name}: another file already has the form {name}")
            found[name] = Form(name, templates)
    return found
