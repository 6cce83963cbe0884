"""For maintainers: `python -m tooldefer.manifest.freeze TOOLSET` freezes and pins a new audit.

A published audit is never frozen again, since scores on the two could not be compared.
"""

import sys
from pathlib import Path

from msgspec.structs import replace

from ..source.canonical import encode_rows
from ..source.errors import CheckError, InputError
from .planning.rows import plan_rows
from .recipe import AUDIT_ROWS, AUDITS, default_recipe, encode_recipe, packaged_recipe
from .record import AuditRecipe, Pins, Recipe
from .sources import record_of
from .toolsets import load_toolset
from .verify.replay import check_rows
from .verify.shards import shard_name

AUDIT_SEED = 7919
_PINS = "\n[pins]\n"


def freeze(name: str) -> None:
    """Generate a built-in toolset's audit, check it, store it, and pin it in its recipe."""
    toolset = load_toolset(name)
    contract = toolset.contract
    recipe = replace(default_recipe(name), audit=AuditRecipe(rows=AUDIT_ROWS, seed=AUDIT_SEED))
    plans = plan_rows(recipe, toolset.catalog(), "audit")
    rows = [row for plan in plans for row in toolset.make_shard(plan)]
    check_rows("audit", shard_name("audit", 0), rows, contract, new=True)

    audit = encode_rows(rows)
    (AUDITS / f"{contract.name}.jsonl").write_bytes(audit)
    pins = Pins(
        prompt_sha256=contract.prompts[recipe.prompt].sha256,
        registry_sha256=contract.registry_sha256,
        audit_sha256=record_of(audit).sha256,
    )
    path = packaged_recipe(name)
    _write_pins(path, Recipe(toolset=name, audit=AuditRecipe(frozen=True), pins=pins))
    print(f"{name}: froze {len(rows)} rows as {pins.audit_sha256}, and pinned them in {path.name}")


def _write_pins(path: Path, recipe: Recipe) -> None:
    """The pins are a recipe's last table, so all that a file has above them is kept as it is."""
    settings, _, pins = encode_recipe(recipe).decode().partition(_PINS)
    if path.exists():
        settings = path.read_text("utf-8").partition(_PINS)[0]
    path.write_bytes(f"{settings}{_PINS}{pins}".encode())


if __name__ == "__main__":
    try:
        for toolset_name in sys.argv[1:] or ["v1"]:
            freeze(toolset_name)
    except (CheckError, InputError) as error:
        sys.exit(f"error: {error}")
