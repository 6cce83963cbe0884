"""Names of people, places and organisations. A scene never draws the same one twice."""

import tomllib
from functools import cache
from pathlib import Path

from ..source.trajectory import Split
from .chance import between, pick
from .family import Setting, Unfit
from .splits import draws_unseen, split_of


@cache
def _lists(owner: Split) -> dict[str, list[str]]:
    table = tomllib.loads((Path(__file__).parent / "data/names.toml").read_text(encoding="utf-8"))
    pools = {
        key: [name for at, name in enumerate(names) if split_of(at) == owner]
        for key, names in table.items()
    }
    return pools | {"owners": table["owners"]}


class Names:
    """Fills the slots {person}, {surname}, {place} and {number}, as a mapping for `format_map`."""

    def __init__(self, setting: Setting) -> None:
        self._rng = setting.rng
        self.unseen = draws_unseen(setting.rng, setting.split)
        self._lists = _lists(setting.split if self.unseen else "train")
        # Records are numbered in order, and no number could be taken for a year.
        self._number = between(setting.rng, 3000, 9800)
        self._left = {
            "surname": self._lists["surnames"].copy(),
            "place": self._lists["places"].copy(),
        }

    def __getitem__(self, slot: str) -> str:
        if slot == "person":
            return f"{pick(self._rng, self._lists['given'])} {self['surname']}"
        if slot == "number":
            self._number += between(self._rng, 1, 9)
            return str(self._number)
        left = self._left[slot]
        if not left:
            raise Unfit
        return left.pop(int(self._rng.random() * len(left)))

    def one_of(self, patterns: list[str]) -> str:
        """One of the patterns, with its slots filled."""
        return pick(self._rng, patterns).format_map(self)

    def owner(self) -> str:
        """The name of a firm that could own a site."""
        return self.one_of(self._lists["owners"])
