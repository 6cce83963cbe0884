"""Which shortcut gates a release must pass, and on which of its rows."""

from collections.abc import Iterable, Iterator, Sequence

from ...validators.sets.shortcuts import GATES, score_gate
from ..record import GateRecord, Manifest
from .shards import Shard


def measure_gates(
    shards: Sequence[Shard], format_version: int, ancestors: Sequence[Manifest]
) -> list[GateRecord]:
    """The figures of each gate that a release of this format has, and has the rows for.

    A gate does not score the rows of an ancestor that was built before it.
    """
    records: list[GateRecord] = []
    for gate in GATES:
        if gate.since > format_version:
            continue
        earlier = [ancestor for ancestor in ancestors if ancestor.format_version < gate.since]
        exempt = {path for ancestor in earlier for path in ancestor.files}
        texts = [shard.texts[gate.name] for shard in shards if shard.path not in exempt]
        if score := score_gate(gate, texts):
            record = GateRecord(
                name=gate.name,
                sees=gate.sees,
                predicts=gate.predicts,
                rows=score.rows,
                accuracy=score.accuracy,
                target=gate.target,
                bound=score.bound,
            )
            records.append(record)
    return records


def find_shortcuts(gates: Iterable[GateRecord]) -> Iterator[str]:
    """A message for each gate that is above its bound."""
    for gate in gates:
        if gate.accuracy > gate.bound:
            yield (
                f"shortcut: a classifier that sees only the {gate.sees} tells the {gate.predicts} "
                f"in {gate.accuracy:.1%} of {gate.rows:,} held-out cases, and the bound of "
                f"{gate.name} is {gate.bound:.1%}: word both kinds alike"
            )
