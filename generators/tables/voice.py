"""The wordings of claims on tables, which say a list's measure once and not for each row."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..domain import Phrase
from ..family import Draw
from ..page import listed, mark
from ..wording import Form, Style, Wording, forms
from .member_names import TOTAL, MemberName

_NAME = re.compile(r"\0(phrase[^\0]*)\0([^\0]*)\0")
_OPENING_WHEN = re.compile(r"(?:^|(?<=; )|(?<=and ))\{when\},? ")
#: The slots of the shared forms that name what a claim is about, and what that is set against.
_SUBJECTS, _OTHERS = ("item", "items", "first", "part"), ("second", "whole")
_MANNER_SHARE = 0.75


class _Member(NamedTuple):
    """A row that a slot names, and the key of its mark, which may cite its label."""

    name: MemberName
    key: str

    def marked(self, pattern: str = "{}") -> str:
        return mark(self.key, pattern.format(self.name.member))

    @property
    def is_total(self) -> bool:
        return TOTAL.fullmatch(self.name.member.strip('"')) is not None


@cache
def own_forms() -> dict[str, Form]:
    """The forms of `wordings.toml`, by name."""
    text = Path(__file__).with_name("wordings.toml").read_text(encoding="utf-8")
    return {name: Form(name, templates) for name, templates in tomllib.loads(text).items()}


def choose_wording(
    form: str, slots: dict[str, str], names: list[Phrase], draw: Draw, style: Style
) -> Wording:
    """A wording for a form, on a sheet whose lines have these names. Adds the slots it needs."""
    members = {name.text: name for name in names if isinstance(name, MemberName)}
    subjects, others = (_named(slots, keys, members) for keys in (_SUBJECTS, _OTHERS))
    is_alike = bool(_named(slots, _SUBJECTS + _OTHERS, members))
    if is_alike and f"{form}_measured" in own_forms():
        slots |= _slots(subjects, others)
        chosen = own_forms()[_manner(form, subjects + others, draw)]
    else:
        chosen = own_forms().get(form) or forms()[form]
    wording = chosen.choose(draw, style)

    # A claim has one mark for its measure.
    if len(subjects) > 1 and "item" in slots and wording.rise.count("{item}") == 1:
        slots["item"] = _together(subjects)
        slots["was"] = subjects[0].name.measure.was
    for key in (*_SUBJECTS, "rows", "subject"):
        if len(_NAME.findall(slots.get(key, ""))) > 1:
            slots[key] = _NAME.sub(_set_apart, slots[key])
    if slots.get("when") == "":
        return replace(wording, rise=without_when(wording.rise), fall=without_when(wording.fall))
    return wording


def without_when(template: str) -> str:
    """A template for a table that has no periods."""
    return _OPENING_WHEN.sub("", template).replace(" {when}", "")


def _set_apart(name: re.Match[str]) -> str:
    """In a list, only quotes or an article show that "food and drink" is one item."""
    key, text = name.groups()
    is_joined = re.search(r" (?:and|or) ", text) and not re.search(r'^the |"', text)
    return mark(key, f'"{text}"') if is_joined else name[0]


def _named(
    slots: dict[str, str], keys: tuple[str, ...], members: dict[str, MemberName]
) -> list[_Member]:
    """The rows that some slots name; none unless all their names are those of members."""
    found = [name for key in keys for name in _NAME.findall(slots.get(key, ""))]
    if not all(text in members for _, text in found):
        return []
    return [_Member(members[text], key) for key, text in found]


def _manner(form: str, members: list[_Member], draw: Draw) -> str:
    """The form in which rows have things, or have their measure, where they do."""
    measure = members[0].name.measure
    manner = ""
    if any(member.is_total for member in members):
        manner = "measured"
    elif measure.counted:
        manner = "counted"
    elif members[0].name.owns and measure.is_noun and measure.was == "was":
        manner = "owned"
    if f"{form}_{manner}" in own_forms() and draw.rng.random() < _MANNER_SHARE:
        return f"{form}_{manner}"
    return f"{form}_measured"


def _slots(subjects: list[_Member], others: list[_Member]) -> dict[str, str]:
    """`wordings.toml` describes each."""
    measure = subjects[0].name.measure
    slots = {
        "measure": mark("measure", measure.text),
        "things": mark("measure", measure.counted),
        "was": measure.was,
        "link": _link(subjects),
        "rows": listed([member.marked() for member in subjects]),
        "subject": _together(subjects) if len(subjects) > 1 else _in_full(subjects[0]),
    }
    if others:
        (other,) = others
        that = "that" if measure.was == "was" else "those"
        is_parallel = other.name.possessive and subjects[0].name.possessive
        slots["other"] = other.marked()
        slots["others"] = other.marked("{}'s" if is_parallel else f"{that} {other.name.link} {{}}")
        if other.is_total:
            slots["others"] = mark(other.key, f"the {other.name.member[1:-1].lower()}")
        slots["link"] = _link(subjects + others)
    return slots


def _link(members: list[_Member]) -> str:
    links = {member.name.link for member in members}
    return links.pop() if len(links) == 1 else "for"


def _in_full(member: _Member) -> str:
    measure = mark("measure", member.name.measure.text)
    if member.name.possessive:
        return mark(member.key, member.name.possessive) + f" {measure}"
    return f"the {measure} {member.name.link} {member.marked()}"


def _together(members: list[_Member]) -> str:
    measure = mark("measure", members[0].name.measure.text)
    rows = listed([member.marked() for member in members])
    return f"the combined {measure} {_link(members)} {rows}"
