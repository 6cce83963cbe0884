"""For maintainers: `python -m tooldefer.manifest.freeze [TOOLSET ...]` freezes new audits and rewrites the pins.

A published audit is never frozen again, since results on the new one could not be compared with results on the old.
"""

import sys

from msgspec.structs import replace

from ..source.canonical import encode_rows
from ..source.errors import CheckError, InputError
from ..validators.rows import check_row
from .planning.rows import plan_rows
from .recipe import AUDIT_ROWS, AUDITS, default_recipe, encode_recipe, packaged_recipe
from .record import AuditRecipe, Pins, Recipe
from .sources import record_of
from .toolsets import load_toolset
from .verify.wholeset import fail_on

AUDIT_SEED = 7919


def freeze(name: str) -> None:
    toolset, recipe, path = load_toolset(name), default_recipe(name), packaged_recipe(name)
    contract = toolset.contract
    plans = plan_rows(
        replace(recipe, audit=AuditRecipe(rows=AUDIT_ROWS, seed=AUDIT_SEED)),
        toolset.catalog(),
        "audit",
    )
    rows = [row for plan in plans for row in toolset.make_shard(plan)]
    fail_on(
        f"{row.family}: {fault}\n    {row.claim}"
        for row in rows
        if (fault := check_row(row, contract))
    )
    audit = encode_rows(rows)
    pins = Pins(
        contract.prompts[recipe.prompt].sha256, contract.registry_sha256, record_of(audit).sha256
    )
    text = (
        path.read_text("utf-8")
        if path.exists()
        else encode_recipe(Recipe(toolset=name, audit=AuditRecipe(True))).decode()
    )
    # The pins are the last table, so all that stands above them is kept as it is.
    table = "".join(encode_recipe(Recipe(pins=pins)).decode().partition("\n[pins]\n")[1:])
    (AUDITS / f"{contract.name}.jsonl").write_bytes(audit)
    path.write_bytes((text.partition("\n[pins]\n")[0] + table).encode())
    print(f"{name}: froze {len(rows)} rows as {pins.audit_sha256}, and pinned them in {path.name}")


if __name__ == "__main__":
    try:
        for toolset_name in sys.argv[1:] or ["v1"]:
            freeze(toolset_name)
    except (CheckError, InputError) as error:
        sys.exit(f"error: {error}")
