"""What a manifest says of its rows and of its own checks, against what was found."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...source.trajectory import Split
from ..record import MANIFEST, GateRecord, Manifest, SplitRecord
from ..stored import joined_sha256
from .shards import Shard
from .wholeset import CHECKS, generated_counts


def find_unfounded_statements(manifest: Manifest, toolset: str) -> Iterator[str]:
    """What a manifest vouches for that nothing in the release bears out."""
    for name in sorted(manifest.checks.keys() - CHECKS.keys()):
        yield f"{MANIFEST}: it lists the check {name[:80]!a}, which this tooldefer does not know"
    if manifest.toolset != toolset or manifest.recipe.toolset != toolset:
        yield f"{MANIFEST}: its registry is that of the toolset {toolset}, but it names another"


def compare_packages(manifest: Manifest, installed: Mapping[str, str]) -> Iterator[str]:
    """Where the toolset's packages here are not those that the release was built with."""
    for name in sorted(manifest.packages.keys() | installed.keys()):
        theirs, ours = manifest.packages.get(name, "none"), installed.get(name, "none")
        if theirs != ours:
            yield f"the release was built with {name} {theirs}, and is replayed with {name} {ours}"


def find_wrong_figures(
    manifest: Manifest, splits: Mapping[Split, SplitRecord], gates: Sequence[GateRecord]
) -> Iterator[str]:
    """The manifest's counts and gates that differ from the measured `splits` and `gates`."""
    for split, record in splits.items():
        stated = manifest.splits.get(split)
        if stated is None or replace(stated, confirmed=record.confirmed) != record:
            yield f"{MANIFEST}: splits.{split} does not describe the rows"
        elif stated.confirmed > record.confirmed:
            yield (
                f"{MANIFEST}: splits.{split} says that {stated.confirmed:,} rows are confirmed, "
                f"but only {record.confirmed:,} are"
            )
    measured = {gate.name: gate for gate in gates}
    for gate in manifest.gates:
        if gate.name not in measured:
            yield f"{MANIFEST}: it lists the gate {gate.name[:80]!a}, which does not apply"
        elif gate != measured[gate.name]:
            yield f"{MANIFEST}: the gate {gate.name} measures {measured[gate.name].accuracy}"
    listed = {gate.name for gate in manifest.gates}
    for name in measured:
        if name not in listed:
            yield f"{MANIFEST}: the gate {name} is missing"


def find_unasked_rows(folder: Path, manifest: Manifest, added: Sequence[Shard]) -> Iterator[str]:
    """Where the shards that a release added are not those that its recipe asks for."""
    recipe = manifest.recipe
    for split, size in (("train", recipe.train), ("validation", recipe.validation)):
        made = generated_counts(shard for shard in added if shard.split == split).total()
        if made != size:
            yield f"recipe.toml: asks for {size:,} {split} rows, but {made:,} were generated"
    labelled = [shard.path for shard in added if shard.is_labelled]
    digest = joined_sha256(folder, labelled, manifest.files) if labelled else ""
    if recipe.pins.labelled_sha256 != digest:
        yield "recipe.toml: labelled_sha256 is not the hash of the model-labelled rows it added"
