"""The conformance test: what a release proves, and what only the runtime or a rebuild finds."""

import json
import subprocess
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from jsonschema import Draft202012Validator
from msgspec.structs import asdict, replace

from ...generators.plan import ShardPlan
from ...source.canonical import canonical_json, decode_row, encode_rows
from ...source.errors import CheckError
from ...source.text.calls import Outcome
from ...source.text.documents import read_document
from ...source.trajectory import SPLITS, Trajectory
from ...validators.contract import Contract
from ...validators.guard import read_live_call
from ...validators.rows import check_row
from ..planning.rows import plan_rows
from ..recipe import checked, default_recipe
from ..record import FORMAT_VERSION, AuditRecipe
from ..toolsets import LoadedToolset, load_toolset
from ..verify.gates import measure_gates
from ..verify.shards import Shard, shard_name, summarise
from ..verify.wholeset import check_whole_set, fail_on

# The guard errs on the side of refusing, as when an average looks like a year.
_MOST_GUARDED = 0.1
# The empty line ends whatever a tool has printed.
_REPLAY = """
import json, runpy, sys
execute = runpy.run_path(sys.argv[1])["execute_tool_call"]
results = [execute(call) for call in json.load(sys.stdin)]
print()
print(json.dumps(results))
"""


def check_conformance(name: str, rows: int, seed: int) -> None:
    """Generate so many train rows, and a quarter as many for each other split, and check them."""
    toolset = load_toolset(name)
    contract = toolset.contract
    catalog = toolset.catalog()
    held_out = max(rows // 8, 1) * 2
    audit = AuditRecipe(rows=held_out, seed=seed)
    recipe = replace(default_recipe(name), seed=seed, train=rows, validation=held_out, audit=audit)
    recipe = checked(recipe)

    made: list[Trajectory] = []
    shards: list[Shard] = []
    for split in SPLITS:
        for plan in plan_rows(recipe, catalog, split):
            shard = _proven_rows(toolset, plan)
            made += shard
            shards.append(summarise(split, shard_name(split, plan.index), {}, shard, contract))

    calls = [row for row in made if row.result]
    _fail(_off_schema(made, contract))
    _fail(_guarded(calls, contract, "contradicted"))
    # An author cannot mend how the calls that come from v1 are read.
    own = {operation.family for operation in contract.operations if operation.declared}
    own_calls = [row for row in calls if row.family in own]
    for row, doubt in _guarded(own_calls, contract, "unread"):
        warnings.warn(_shown(row, doubt), stacklevel=3)
    _fail(_replayed_apart(calls, contract, toolset.packages))
    always_false = [family.name for family in catalog.families if family.always_false]
    routes = {family.name: family.route for family in catalog.families}
    gates = measure_gates(shards, FORMAT_VERSION, ancestors=[])
    check_whole_set(shards, recipe, (), always_false, routes, gates=gates)  # pyright: ignore


def _proven_rows(toolset: LoadedToolset, plan: ShardPlan) -> list[Trajectory]:
    """A shard's rows as they are read back, once each passes and comes out the same again."""
    lines = encode_rows(toolset.make_shard(plan)).splitlines()
    again = encode_rows(toolset.make_shard(plan)).splitlines()
    rows = [decode_row(line) for line in lines]
    _fail((row, check_row(row, toolset.contract, new=True)) for row in rows)
    unsteady = "the same seed gives another row: draw only from the rng that is passed"
    changed = [row for row, line, other in zip(rows, lines, again, strict=True) if line != other]
    _fail((row, unsteady) for row in changed)
    return rows


def _fail(faults: Iterable[tuple[Trajectory, str | None]]) -> None:
    """Show the first row at fault of each family."""
    shown: dict[str, str] = {}
    for row, fault in faults:
        if fault and row.family not in shown:
            shown[row.family] = _shown(row, fault)
    fail_on(shown.values())


def _shown(row: Trajectory, fault: str) -> str:
    return (
        f"family {row.family}: {fault}\n    grounding: {row.grounding[:600]!r}"
        f"\n    claim: {row.claim!r}\n    call: {canonical_json(row.call)}"
    )


def _off_schema(rows: Sequence[Trajectory], contract: Contract) -> Iterator[tuple[Trajectory, str]]:
    for prompt in contract.prompts.values():
        schemas = {
            tool["function"]["name"]: Draft202012Validator(tool["function"]["parameters"])
            for tool in prompt.tools
        }
        for row in rows:
            for error in schemas[row.call.name].iter_errors(row.call.arguments):
                yield row, f"the prompt's schema refuses the call: {error.message}"


def _guarded(
    calls: Sequence[Trajectory], contract: Contract, outcome: Outcome
) -> Iterator[tuple[Trajectory, str]]:
    """A row of each family for too many of whose calls this is the guard's outcome."""
    for operation in contract.operations:
        ours = [row for row in calls if row.family == operation.family]
        refused: list[tuple[Trajectory, str]] = []
        for row in ours:
            assert row.result
            document = read_document(row.grounding)
            finding = read_live_call(row.call, asdict(row.result), document, row.claim, contract)
            if finding.outcome == outcome:
                refused.append((row, finding.detail))
        if len(refused) > _MOST_GUARDED * len(ours):
            row, why = refused[0]
            count = f"{len(refused)} of its {len(ours)}"
            yield row, f"the guard would not let {count} calls decide ({outcome}): {why}"


def _replayed_apart(
    calls: Sequence[Trajectory], contract: Contract, packages: Collection[str]
) -> Iterator[tuple[Trajectory, str]]:
    """In another process and in reverse order, and without site-packages if it names none."""
    isolation = ["-P"] if packages else ["-I", "-S"]
    with TemporaryDirectory() as folder:
        registry = Path(folder, "registry.py")
        registry.write_bytes(contract.registry)
        given = json.dumps([row.call.as_dict() for row in reversed(calls)])
        command = [sys.executable, *isolation, "-c", _REPLAY, registry]
        done = subprocess.run(
            command, input=given, capture_output=True, text=True, cwd=folder, check=False
        )
    if done.returncode:
        needs = " and ".join(["the standard library", *packages])
        raise CheckError(f"the registry does not run on {needs} alone:\n{done.stderr[-2000:]}")
    results = json.loads(done.stdout.splitlines()[-1])
    for row, result in zip(reversed(calls), results, strict=True):
        if row.result and result != asdict(row.result):
            both = f"{row.result.actual}, and in another process {result}"
            yield row, f"the tool is not deterministic: it gave {both}"
