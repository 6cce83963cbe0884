"""What `release` and `verify` print about a release."""

import json
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..manifest.record import Manifest


def print_summary(
    verb: str,
    place: str,
    manifest: "Manifest",
    digest: str,
    as_json: bool,
    more: dict[str, Any],
    notes: list[str],
) -> None:
    """`more` joins the JSON form, and `notes` the form for people."""
    splits = {
        name: {"rows": s.rows, "tool": s.tool, "defer": s.defer}
        for name, s in manifest.splits.items()
    }
    pins = {
        "manifest": digest,
        "prompt": manifest.prompt_sha256,
        "registry": manifest.registry_sha256,
        "audit": manifest.audit_sha256,
    }
    if manifest.recipe.pins.tables_sha256:
        pins["tables"] = manifest.recipe.pins.tables_sha256
    tables = len(manifest.table_files())
    if as_json:
        hashes = {f"{name}_sha256": pin for name, pin in pins.items()}
        gates = {gate.name: gate.accuracy for gate in manifest.gates}
        facts = {
            "release": place,
            **hashes,
            "parent": manifest.parent,
            "splits": splits,
            "gates": gates,
        }
        click.echo(json.dumps(facts | {"tables": tables} | more))
        return
    click.echo(f"{verb} {place}: {sum(split.rows for split in manifest.splits.values()):,} rows")
    for name, split in manifest.splits.items():
        labelled = f" ({split.model_labelled:,} model-labelled)" if split.model_labelled else ""
        click.echo(
            f"  {name:<11} {split.rows:,} rows: {split.tool:,} tool, {split.defer:,} defer{labelled}"
        )
    click.echo(f"  {'configs':<11} {', '.join(manifest.configs)}")
    if tables:
        click.echo(
            f"  {'includes':<11} {tables:,} of the publisher's own tables, whole, under tables/"
        )
    for gate in manifest.gates:
        click.echo(
            f"  {'gate':<11} {gate.predicts} from {gate.sees} alone: {gate.accuracy:.1%} (bound {gate.bound:.1%})"
        )
    for name, pin in (pins | ({"parent": manifest.parent} if manifest.parent else {})).items():
        click.echo(f"  {name:<11} {pin}")
    for note in notes:
        click.echo(note)
