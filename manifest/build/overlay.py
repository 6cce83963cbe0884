"""What an overlay takes from outside its recipe: a parent release, and model-labelled rows."""

from pathlib import Path

from msgspec.structs import asdict, replace

from ...source.canonical import decode_row, strict_json
from ...source.errors import CheckError, InputError
from ...source.lines import read_lines
from ...source.trajectory import Call, Trajectory
from ...validators.contract import Contract
from ...validators.rows import check_row
from ..executors import Runner
from ..record import (
    MANIFEST,
    CardRecipe,
    Manifest,
    Pins,
    Recipe,
    TablesRecipe,
    decode_manifest,
    manifest_bytes,
    read_manifest,
)
from ..toolsets import toolset_for
from ..verify.lineage import read_lineage
from ..verify.proof import Proof, prove
from ..verify.wholeset import fail_on


def overlay_recipe(parent: Path, toolset: str | None = None) -> Recipe:
    """An overlay that adds nothing yet. It follows the first release, so no `--family` lingers."""
    manifest = read_manifest(parent)
    first = [*read_lineage(parent, manifest), manifest][0]
    return replace(
        first.recipe,
        # Only the user may name code to run, so the parent's word for its toolset is not used.
        toolset=toolset or toolset_for(manifest.registry_sha256).contract.name,
        train=0,
        validation=0,
        configs=None,
        review=None,
        card=CardRecipe(),
        tables=TablesRecipe(),
        pins=Pins(),
    )


def inherited_card(card: CardRecipe, parent: Manifest) -> CardRecipe:
    """An overlay's card: the parent's, at the next version, but for what `card` says."""
    before = parent.recipe.card
    if before.version:
        # v2 is followed by v2.1, and that by v2.2.
        stem, dot, minor = before.version.rpartition(".")
        following = (
            f"{stem}.{int(minor) + 1}" if dot and minor.isdecimal() else f"{before.version}.1"
        )
        before = replace(before, version=following)
    return replace(before, **{key: value for key, value in asdict(card).items() if value})


def prove_parent(parent: Path, prompt_sha256: str, runner: Runner) -> Proof:
    """Verify the parent, which must have the overlay's prompt and the runner's registry."""
    content = manifest_bytes(parent)
    manifest = decode_manifest(content, str(parent / MANIFEST))
    hashes = {
        "registry": (manifest.registry_sha256, runner.registry_sha256),
        "prompt": (manifest.prompt_sha256, prompt_sha256),
    }
    for name, (theirs, ours) in hashes.items():
        if theirs != ours:
            raise InputError(
                f"--parent: its {name} has the hash {theirs}, and this recipe's has {ours}. An "
                f"overlay keeps its parent's contract, which is toolset {manifest.toolset!a} with "
                f"the {manifest.recipe.prompt} prompt"
            )
    try:
        return prove(parent, content, runner)
    except CheckError as error:
        raise CheckError(f"the parent does not verify:\n{error}") from None


def read_labelled(file: Path, contract: Contract) -> list[Trajectory]:
    """The model-labelled trajectories of a file, checked."""
    rows: list[Trajectory] = []
    places: dict[str, str] = {}
    problems: list[str] = []
    for place, line in read_lines(file):
        row = _labelled_row(place, line)
        if fault := check_row(row, contract):
            problems.append(f"{place}: {fault}")
        elif row.id in places:
            problems.append(f"{place}: repeats the grounding and claim of {places[row.id]}")
        else:
            places[row.id] = place
            rows.append(replace(row, call=_in_order(row.call, contract)))
    fail_on(problems)
    if not rows:
        raise InputError(f"{file}: holds no rows")
    return rows


def _labelled_row(place: str, line: str) -> Trajectory:
    try:
        strict_json(line)
        row = decode_row(line)
    except ValueError as error:
        raise InputError(f"{place}: not a trajectory: {error}") from None
    if not row.origin.is_labelled or row.split != "train":
        raise InputError(
            f"{place}: --labelled takes train rows with origin.model set, as `label` writes them. "
            "For cases with calls of your own, run `label` without --model"
        )
    return row


def _in_order(call: Call, contract: Contract) -> Call:
    """Tools that rewrite JSON often sort its keys, which would teach `claimed` before operands."""
    operation = contract.operation_of(call)
    if not operation:
        return call
    return Call(call.name, {key: call.arguments[key] for key in operation.roles})
