"""One person's sitting: which row comes next, and what accept, reject, skip and undo do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from ...source.errors import CheckError, InputError
from .decisions import Decision, Draw, Verdict
from .file import ReviewFile
from .index import RowIndex, Traits
from .standing import SAMPLED, Standing

MAX_NAME_CHARACTERS = 200
MAX_NOTE_CHARACTERS = 10_000


class Filters(Struct, frozen=True):
    """Which rows to pick from all that are open. An empty field asks nothing."""

    split: str = ""
    family: str = ""
    label: str = ""
    domain: str = ""
    rendering: str = ""
    text: str = ""
    #: Empty means the rows that no person has decided.
    status: Literal["", "accepted", "rejected", "disputed", "any"] = ""


@dataclass
class Queue:
    """The rows to go through, by their positions in the index."""

    kind: Literal["sample", "unbounded sample", "all", "picked"]
    positions: Sequence[int]
    filters: Filters = field(default_factory=Filters)
    #: The rows that were skipped or judged in this queue, and so do not come again.
    passed: set[int] = field(default_factory=set[int])

    @cached_property
    def places(self) -> dict[int, int]:
        """Each row's place in the queue, from 1, by its position."""
        return {position: place for place, position in enumerate(self.positions, start=1)}


class Step(NamedTuple):
    """What undo takes back. A skip has no decision."""

    queue: Queue
    position: int
    decision: Decision | None


class Session:
    """Goes through a sample of `sample` rows, or with None through every row in order."""

    def __init__(self, index: RowIndex, file: ReviewFile, sample: int | None, seed: int) -> None:
        self.index = index
        self.file = file
        self.seed = seed
        self.reviewer = ""
        self.steps: list[Step] = []
        if sample is None:
            self._home = Queue("all", range(len(index)))
        else:
            kind = "sample" if tuple(index.splits) == SAMPLED else "unbounded sample"
            self._home = Queue(kind, self._shuffled[:sample])
        self.queue = self._home
        self._standing = Standing(index, file.decisions())
        self._shown: int | None = None

    def standing(self) -> Standing:
        """Where the review stands by the file as it is now."""
        decisions = self.file.decisions()
        if decisions is not self._standing.decisions:
            self._standing = Standing(self.index, decisions)
        return self._standing

    def next_row(self) -> int | None:
        """The position of the row to show, which is then the only one that can be judged."""
        settled = self.settled()
        passed = self.queue.passed
        waiting = (at for at in self.queue.positions if at not in settled and at not in passed)
        self._shown = next(waiting, None)
        return self._shown

    def settled(self) -> set[int]:
        """The positions of the queue's rows that need no decision any more."""
        standing = self.standing()
        if self.queue.filters.status:
            judged = (step for step in self.steps if step.queue is self.queue and step.decision)
            return {step.position for step in judged}
        decided = {self.index.positions[id] for id in standing.decided}
        in_queue = {position for position in decided if position in self.queue.places}
        if self.queue.kind != "sample":
            return in_queue
        # A row that was picked earlier comes again when it is drawn, or the sample has a gap.
        return {at for at in in_queue if (self.index.ids[at], self._draw(at)) in standing.draws}

    def sign(self, reviewer: str) -> None:
        """Set the name that the next decisions carry."""
        name = reviewer.strip()
        if not 1 <= len(name) <= MAX_NAME_CHARACTERS or not name.isprintable():
            raise InputError(f"a reviewer's name has 1 to {MAX_NAME_CHARACTERS} plain characters")
        self.reviewer = name

    def decide(self, id: str, verdict: Verdict, note: str = "") -> None:
        """Put a decision on the row that is shown on disk, or raise and stay on that row."""
        position = self._require_shown(id)
        if not self.reviewer:
            raise InputError("a decision needs the reviewer's name")
        if len(note) > MAX_NOTE_CHARACTERS:
            raise InputError(f"a note has at most {MAX_NOTE_CHARACTERS:,} characters")
        draw = self._draw(position)
        decision = Decision(id, verdict, self.reviewer, note=note.strip(), draw=draw)
        try:
            self.file.add(decision)
        except (InputError, CheckError) as error:
            raise CheckError(f"this decision is not saved. {error}") from None
        self._pass(position, decision)

    def skip(self, id: str) -> None:
        """Move on and write nothing. The row comes again after `revisit`, or a restart."""
        self._pass(self._require_shown(id), None)

    def undo(self) -> Step | None:
        """Take back the last decision or skip of this sitting, and go back to its row."""
        if not self.steps:
            return None
        step = self.steps[-1]
        if step.decision:
            self.file.take_back(step.decision)
        self.steps.pop()
        self.queue = step.queue
        self.queue.passed.discard(step.position)
        return step

    def revisit(self) -> None:
        """Let the skipped rows come again."""
        self.queue.passed.clear()

    def pick(self, filters: Filters) -> None:
        """Go through the rows that match, from all that are open. No filter leads back."""
        if filters == Filters():
            self.queue = self._home
            return
        matching = self._matching(filters)
        self.queue = Queue("picked", [at for at in self._shuffled if at in matching], filters)

    @cached_property
    def _shuffled(self) -> list[int]:
        return self.index.shuffled(self.seed)

    def _draw(self, position: int) -> Draw | None:
        if self.queue.kind != "sample":
            return None
        return Draw(seed=self.seed, place=self.queue.places[position], among=len(self.index))

    def _require_shown(self, id: str) -> int:
        if self._shown is None or self.index.ids[self._shown] != id:
            raise InputError("the review has moved on, perhaps in another tab; reload this page")
        return self._shown

    def _pass(self, position: int, decision: Decision | None) -> None:
        self.queue.passed.add(position)
        self.steps.append(Step(self.queue, position, decision))
        self._shown = None

    def _matching(self, filters: Filters) -> set[int]:
        index = self.index
        fitting = {traits for traits in set(index.traits) if _fits(traits, filters)}
        matching = {at for at, traits in enumerate(index.traits) if traits in fitting}
        if filters.status not in ("", "any"):
            matching &= {index.positions[id] for id in self._ids_that_are(filters.status)}
        if text := filters.text.strip():
            matching &= set(index.containing(text))
        return matching

    def _ids_that_are(self, status: str) -> Collection[str]:
        standing = self.standing()
        accepted = standing.decided.keys() - standing.rejected
        ids = {"accepted": accepted, "rejected": standing.rejected, "disputed": standing.disputed}
        return ids[status]


def _fits(traits: Traits, filters: Filters) -> bool:
    return all(getattr(filters, name) in ("", value) for name, value in traits._asdict().items())
