"""What a comparison of two releases finds, and its text for people."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from ...source.terminal import escaped
from ...source.trajectory import Split

Relation = Literal["same", "descendant", "ancestor", "unrelated"]
Change = Literal["added", "removed", "changed"]

_MOST_CHARACTERS = 100
_RELATIONS = {
    "same": "A and B have the same manifest.",
    "descendant": "B descends from A.",
    "ancestor": "A descends from B.",
    "unrelated": "Neither descends from the other.",
}


class Moved(Struct, frozen=True):
    """A value in A and in B; None where a release has none."""

    a: Any
    b: Any


class FamilyMoved(Struct, frozen=True):
    """How many rows of a family a split has in A and in B."""

    split: Split
    family: str
    a: int
    b: int


class Example(Struct, frozen=True):
    """One of the rows that moved."""

    id: str
    split: Split
    family: str
    #: None for an audit row, whose text is never shown.
    claim: str | None
    #: In a changed row, the fields that differ.
    fields: list[str]


class Rows(Struct, frozen=True):
    """The rows that were added, removed or changed."""

    count: int
    splits: dict[Split, int]
    examples: list[Example]


class Diff(Struct, frozen=True):
    """What moved from release A to release B. `str` gives it as text."""

    #: What B is to A.
    relation: Relation
    manifest_sha256: Moved
    #: Every pin, moved or not. The recipe, families and files are listed only where they differ.
    pins: dict[str, Moved]
    recipe: dict[str, Moved]
    families: list[FamilyMoved]
    #: An id is a digest of grounding and claim, so a changed row differs in something else.
    added: Rows
    removed: Rows
    changed: Rows
    unchanged: int
    files: dict[str, Change]

    def __str__(self) -> str:
        sections = [
            list(self._verdict()),
            _section("Pins", _value_lines(self.pins)),
            _section("Recipe", _value_lines(self.recipe)),
            _section("Rows by family", _family_lines(self.families)),
            [
                f"Rows: {self.unchanged:,} unchanged",
                *_row_lines(self.added, "added", "+"),
                *_row_lines(self.removed, "removed", "-"),
                *_row_lines(self.changed, "changed", "~"),
            ],
            _section("Files", (f"  {kind:7}  {path}" for path, kind in self.files.items())),
        ]
        return "\n\n".join("\n".join(map(_one_line, lines)) for lines in sections if lines)

    def _verdict(self) -> Iterator[str]:
        yield _RELATIONS[self.relation]
        rows_differ = self.added.count or self.removed.count or self.changed.count
        if self.relation == "same" and rows_differ:
            yield "Yet their rows differ, so one is damaged: run `tooldefer verify` on each."


def _one_line(line: str) -> str:
    """A release's own words may neither start a line nor steer the terminal."""
    return escaped(line).replace("\n", "\\n")


def _section(title: str, lines: Iterator[str]) -> list[str]:
    body = list(lines)
    return [title, *body] if body else []


def _value_lines(values: Mapping[str, Moved]) -> Iterator[str]:
    width = max(map(len, values), default=0)
    for name, moved in values.items():
        a, b = ("none" if value is None else value for value in (moved.a, moved.b))
        change = "same" if a == b else f"{a} -> {b}"
        yield f"  {name:{width}}  {change}"


def _family_lines(families: Sequence[FamilyMoved]) -> Iterator[str]:
    width = max((len(moved.family) for moved in families), default=0)
    for moved in families:
        change = f"{moved.a:>7,} -> {moved.b:<7,} {moved.b - moved.a:+,}"
        yield f"  {moved.split:10}  {moved.family:{width}}  {change}"


def _row_lines(rows: Rows, kind: Change, mark: str) -> Iterator[str]:
    splits = ", ".join(f"{split} {count:,}" for split, count in rows.splits.items())
    yield f"  {rows.count:,} {kind} ({splits})" if splits else f"  {rows.count:,} {kind}"
    for row in rows.examples:
        detail = ", ".join(row.fields) or row.claim or "(audit)"
        if len(detail) > _MOST_CHARACTERS:
            detail = f"{detail[:_MOST_CHARACTERS]}…"
        yield f"    {mark} {row.id}  {row.family}  {detail}"
