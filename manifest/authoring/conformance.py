"""The conformance test: what a release proves of its rows, and what only the runtime or a rebuild would find."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from jsonschema import Draft202012Validator
from msgspec.structs import asdict, replace

from ...source.canonical import canonical_json, decode_row, encode_rows
from ...source.errors import CheckError
from ...source.trajectory import SPLITS, Trajectory
from ...validators.contract import Contract
from ...validators.guard import guard
from ...validators.rows import check_row
from ..planning.rows import plan_rows
from ..recipe import checked, default_recipe
from ..record import AuditRecipe
from ..toolsets import load_toolset
from ..verify.shards import Shard, shard_name, summarise
from ..verify.wholeset import check_whole_set, fail_on

# The guard errs on the side of refusing, as when an average looks like a year.
_MOST_GUARDED = 0.1
_REPLAY = (
    "import json, runpy, sys; execute = runpy.run_path(sys.argv[1])['execute_tool_call']\n"
    "results = [execute(call) for call in json.load(sys.stdin)]; print(); print(json.dumps(results))"
)


def check_conformance(name: str, rows: int, seed: int) -> None:
    toolset, held_out = load_toolset(name), max(rows // 8, 1) * 2
    contract, catalog, audit = (
        toolset.contract,
        toolset.catalog(),
        AuditRecipe(rows=held_out, seed=seed),
    )
    recipe = checked(
        replace(default_recipe(name), seed=seed, train=rows, validation=held_out, audit=audit)
    )
    made: list[Trajectory] = []
    shards: list[Shard] = []
    for plan in (plan for split in SPLITS for plan in plan_rows(recipe, catalog, split)):
        lines, again = (encode_rows(toolset.make_shard(plan)).splitlines() for _ in range(2))
        shard = [decode_row(line) for line in lines]
        _fail((row, check_row(row, contract)) for row in shard)
        changed = (
            row for row, line, other in zip(shard, lines, again, strict=True) if line != other
        )
        _fail(
            (row, "the same seed gives another row: draw only from the rng that is passed")
            for row in changed
        )
        made += shard
        shards.append(
            summarise(plan.split, shard_name(plan.split, plan.index), {}, shard, contract)
        )

    calls = [row for row in made if row.result]
    _fail(_off_schema(made, contract))
    _fail(_guarded(calls, contract))
    _fail(_replayed_apart(calls, contract))
    always_false = [family.name for family in catalog.families if family.always_false]
    check_whole_set(
        shards, recipe, (), always_false, {family.name: family.route for family in catalog.families}
    )  # pyright: ignore


def _fail(faults: Iterator[tuple[Trajectory, str | None]]) -> None:
    """Show the first row at fault of each family."""
    shown: dict[str, str] = {}
    for row, fault in faults:
        if fault and row.family not in shown:
            shown[row.family] = (
                f"family {row.family}: {fault}\n    grounding: {row.grounding[:600]!r}"
                f"\n    claim: {row.claim!r}\n    call: {canonical_json(row.call)}"
            )
    fail_on(shown.values())


def _off_schema(rows: Sequence[Trajectory], contract: Contract) -> Iterator[tuple[Trajectory, str]]:
    for prompt in contract.prompts.values():
        schemas = {
            tool["function"]["name"]: Draft202012Validator(tool["function"]["parameters"])
            for tool in prompt.tools
        }
        for row in rows:
            for error in schemas[row.call.name].iter_errors(row.call.arguments):
                yield row, f"the prompt's schema refuses the call: {error.message}"


def _guarded(calls: Sequence[Trajectory], contract: Contract) -> Iterator[tuple[Trajectory, str]]:
    for operation in contract.operations:
        ours = [
            (row, asdict(row.result))
            for row in calls
            if row.result and row.family == operation.family
        ]
        refused = [
            (row, why)
            for row, result in ours
            if (why := guard(row.call, result, row.grounding, row.claim, contract))
        ]
        if len(refused) > _MOST_GUARDED * len(ours):
            row, why = refused[0]
            yield (
                row,
                f"the guard would not let {len(refused)} of its {len(ours)} calls decide: {why}",
            )


def _replayed_apart(
    calls: Sequence[Trajectory], contract: Contract
) -> Iterator[tuple[Trajectory, str]]:
    """In another process, without site-packages and in reverse order, as a consumer of the release might."""
    with TemporaryDirectory() as folder:
        (registry := Path(folder, "registry.py")).write_bytes(contract.registry)
        given = json.dumps([row.call.as_dict() for row in reversed(calls)])
        command = [sys.executable, "-I", "-S", "-c", _REPLAY, registry]
        done = subprocess.run(
            command, input=given, capture_output=True, text=True, cwd=folder, check=False
        )
    if done.returncode:
        raise CheckError(
            f"the registry does not run on the standard library alone:\n{done.stderr[-2000:]}"
        )
    for row, result in zip(reversed(calls), json.loads(done.stdout.splitlines()[-1]), strict=True):
        if row.result and result != asdict(row.result):
            yield (
                row,
                f"the tool is not deterministic: it gave {row.result.actual}, and in another process {result}",
            )
