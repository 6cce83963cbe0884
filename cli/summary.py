"""What `release` and `verify` print about a release."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..manifest.record import Manifest


def summary_fields(place: str, manifest: "Manifest", digest: str) -> dict[str, Any]:
    """The summary for `--json`. `digest` is the hash of the manifest's file."""
    hashes = {f"{name}_sha256": pin for name, pin in _pins(manifest, digest).items()}
    splits = {
        name: {"rows": split.rows, "tool": split.tool, "defer": split.defer}
        for name, split in manifest.splits.items()
    }
    return {
        "release": place,
        **hashes,
        "parent": manifest.parent,
        "splits": splits,
        "confirmed": {name: split.confirmed for name, split in manifest.splits.items()},
        "gates": {gate.name: gate.accuracy for gate in manifest.gates},
        "tables": len(manifest.table_files()),
        "version": manifest.version,
        "human_review_complete": manifest.human_review_complete,
    }


def summary_text(heading: str, manifest: "Manifest", digest: str) -> str:
    """The summary for a person."""
    facts: list[tuple[str, str]] = []
    for name, split in manifest.splits.items():
        counts = f"{split.rows:,} rows: {split.tool:,} tool, {split.defer:,} defer"
        if split.model_labelled:
            counts += f" ({split.model_labelled:,} model-labelled)"
        if split.user_given:
            counts += f" ({split.user_given:,} given by you)"
        facts.append((name, counts))
    facts.append(("confirmed", _confirmed(manifest)))
    facts.append(("configs", ", ".join(manifest.configs)))
    if tables := len(manifest.table_files()):
        included = f"{tables:,} of the publisher's own tables, under tables/"
        facts.append(("includes", included))
    facts.append(("licence", manifest.license or "none declared; a recipe's [card] can choose one"))
    if review := manifest.review:
        accepted = f"{sum(review.accepted.values()):,} rows accepted by people"
        rejected = f"{len(review.left_out):,} left out, {len(review.errata):,} audit errata"
        state = "complete" if manifest.human_review_complete else "not complete"
        facts.append(("review", f"{accepted}, {rejected}; {state}"))
    if manifest.redrawn:
        facts.append(("redrawn", f"{len(manifest.redrawn):,} rows that the reader did not confirm"))
    if manifest.avoid:
        facts.append(("avoided", f"{manifest.avoid.rows:,} rows that repeated a case"))
    for gate in manifest.gates:
        shortcut = f"{gate.predicts} from {gate.sees} alone"
        facts.append(("gate", f"{shortcut}: {gate.accuracy:.1%} (bound {gate.bound:.1%})"))
    facts += _pins(manifest, digest).items()
    if manifest.parent:
        facts.append(("parent", manifest.parent))

    rows = sum(split.rows for split in manifest.splits.values())
    lines = [f"  {name:<11} {fact}" for name, fact in facts]
    return "\n".join([f"{heading}: {rows:,} rows", *lines])


def _confirmed(manifest: "Manifest") -> str:
    confirmed = sum(split.confirmed for split in manifest.splits.values())
    unread = {name: split.rows - split.confirmed for name, split in manifest.splits.items()}
    left = ", ".join(f"{rows:,} in {name}" for name, rows in unread.items() if rows)
    return f"{confirmed:,} rows; unread: {left or 'none'}"


def _pins(manifest: "Manifest", digest: str) -> dict[str, str]:
    pins = {
        "manifest": digest,
        "prompt": manifest.prompt_sha256,
        "registry": manifest.registry_sha256,
        "audit": manifest.audit_sha256,
    }
    if manifest.recipe.pins.tables_sha256:
        pins["tables"] = manifest.recipe.pins.tables_sha256
    return pins
