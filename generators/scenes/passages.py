"""The sentences of groundings, each put together from parts that vary independently.

In `data/passages/`, "[a|b|]" is one of its choices, which may nest or be empty, "<name>" is one of
another passage's templates, and "{slot}" is filled by the scene.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from ..page import capital

#: Texts, and lists of choices that are templates in their turn.
Template = list["str | list[Template]"]

_TOKEN = re.compile(r"[\[\]|]|<\w+>|[^\[\]|<]+")


def draw_pattern(rng: Random, passage: str) -> str:
    """One way to write a passage, with its slots still to fill."""
    pieces: list[str] = []
    _expand(rng, _passages()[passage], pieces)
    return "".join(pieces)


def write(rng: Random, passage: str, **slots: str) -> str:
    """One way to write a passage, with its slots filled and its first letter a capital."""
    return capital(draw_pattern(rng, passage).format_map(slots))


def _expand(rng: Random, choices: list[Template], pieces: list[str]) -> None:
    for part in choices[int(rng.random() * len(choices))]:
        if isinstance(part, str):
            pieces.append(part)
        else:
            _expand(rng, part, pieces)


@cache
def _passages() -> dict[str, list[Template]]:
    spelled: dict[str, list[str]] = {}
    for file in sorted((Path(__file__).parents[1] / "data/passages").glob("*.toml")):
        spelled |= tomllib.loads(file.read_text(encoding="utf-8"))
    # Every list exists before any is filled, so that a passage can name one that comes later.
    passages: dict[str, list[Template]] = {name: [] for name in spelled}
    for name, templates in spelled.items():
        for template in templates:
            passages[name] += _parse(iter(_TOKEN.findall(template)), passages)
    return passages


def _parse(tokens: Iterator[str], passages: dict[str, list[Template]]) -> list[Template]:
    """The choices up to the next closing bracket."""
    choices: list[Template] = [[]]
    for token in tokens:
        if token == "]":
            break
        if token == "|":
            choices.append([])
        elif token == "[":
            choices[-1].append(_parse(tokens, passages))
        elif token.startswith("<"):
            choices[-1].append(passages[token[1:-1]])
        else:
            choices[-1].append(token)
    return choices
