"""From a recipe to a release."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from uuid import UUID

import pyarrow
from msgspec.structs import replace

from ...generators.plan import ShardPlan
from ...source.canonical import decode_row
from ...source.errors import CheckError, InputError
from ...source.trajectory import SPLITS, Split, Trajectory
from ..documents.card import render_card
from ..documents.report import render_report
from ..executors import Progress, Runner, quiet
from ..planning.rows import plan_rows
from ..planning.tables import Notify, ground_in_tables, read_tables, shipped_tables, silent
from ..recipe import TABLES_SHARE, checked, encode_recipe, frozen_audit
from ..record import (
    MANIFEST,
    TABLES,
    AuditRecipe,
    Manifest,
    Pins,
    Recipe,
    TablesRecipe,
    encode_manifest,
)
from ..sources import fingerprint, installed_source, legal_text, record_of, source_files
from ..stored import joined_sha256, pinned_bytes
from ..toolsets import load_toolset
from ..verify import Proof
from ..verify.lineage import ancestor_of, ancestor_path, shard_files
from ..verify.shards import MakeShard, Shard, shard_name
from ..verify.wholeset import CHECKS, check_whole_set, config_splits, generated_counts
from ..views.loading import check_loading
from .overlay import labelled_shards, prove_parent
from .repeats import showing_repeats
from .staging import check_replaceable, keep_only, staging

_SAMPLE_ROWS: dict[Split, int] = {"train": 152, "validation": 48}


def build_release(
    recipe: Recipe,
    out: Path,
    *,
    parent: Path | None = None,
    labelled: Path | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = quiet,
    notify: Notify = silent,
) -> Manifest:
    """Generate, prove and pin a release, and put it at `out` whole, in place of any earlier one.

    With a `parent` it is an overlay: the recipe's sizes count the new rows, and `labelled` may name a file of
    model-labelled trajectories to add. `workers=None` chooses a number by the size. `notify` is told which of the
    recipe's tables are skipped and why, how many rows the others ground, and when an unfinished build is discarded.
    Raises InputError or CheckError.
    """
    recipe, out = checked(recipe), out.resolve()
    _check_sizes(recipe, parent, labelled)
    check_replaceable(out)
    toolset = load_toolset(recipe.toolset)
    contract, catalog = toolset.contract, toolset.catalog()
    if recipe.prompt not in contract.prompts:
        raise InputError(f"prompt: toolset {contract.name} has no {recipe.prompt} prompt")
    prompt = contract.prompts[recipe.prompt]
    runner = Runner(contract.registry_sha256, recipe.toolset, workers, scheduler, progress)

    given = labelled_shards(labelled, contract, recipe.shard_rows) if labelled else []
    base = prove_parent(parent, prompt.sha256, runner) if parent else None
    frozen = frozen_audit(contract.name) if recipe.audit.frozen and not base else b""
    inherited_tables = shipped_tables(base.folder, base.manifest) if base else {}
    tables = read_tables(recipe, toolset, inherited_tables, notify)
    pins = Pins(
        prompt.sha256,
        contract.registry_sha256,
        base.manifest.audit_sha256
        if base
        else _digest([frozen])
        if frozen
        else recipe.pins.audit_sha256,
        _digest([base.content]) if base else "",
        _digest(given) if given else "",
        tables.sha256,
    )
    _check_pins(recipe.pins, pins)
    # A path is a setting of the run, so the release names the toolset, and its own copy of the tables.
    if tables.files:
        recipe = replace(recipe, tables=TablesRecipe(TABLES, recipe.tables.share or TABLES_SHARE))
    recipe = replace(
        recipe, toolset=contract.name, pins=pins, audit=AuditRecipe() if base else recipe.audit
    )

    inherited = base.shards if base else []
    sources: list[tuple[Split, str, ShardPlan | bytes]] = []
    for split in SPLITS:
        kept = [shard for shard in inherited if shard.split == split]
        plans = plan_rows(recipe, catalog, split, generated_counts(kept), len(kept))
        plans = ground_in_tables(plans, tables, recipe, toolset, notify)
        extra = given if split == "train" else [frozen] if split == "audit" and frozen else []
        for index, made_from in enumerate([*plans, *extra], len(kept)):
            sources.append((split, shard_name(split, index), made_from))
    source = installed_source(toolset)
    audit_identity = (
        frozen
        or f"{source.digest}{[plan for split, _, plan in sources if split == 'audit']}".encode()
    )
    canary = base.manifest.audit_canary if base else _canary(audit_identity)

    with staging(
        out, _digest([encode_recipe(recipe), fingerprint(toolset).encode()])[:32], notify
    ) as work:
        folder = work / "release"
        made = _make([MakeShard(work, *shard, prompt, canary) for shard in sources], runner)
        keep_only(folder, [path for shard in made for path in shard.files])
        shards = sorted(
            [*inherited, *made], key=lambda shard: (SPLITS.index(shard.split), shard.name)
        )
        files = {path: record for shard in shards for path, record in shard.files.items()}
        if base:
            for path, record in shard_files(base.manifest).items():
                _write(folder, {path: pinned_bytes(base.folder, path, record)})

        progress("checking the whole set", 0, 0)
        audit_sha256 = joined_sha256(
            folder, (shard.path for shard in shards if shard.split == "audit"), files
        )
        _check_pins(pins, replace(pins, audit_sha256=audit_sha256))
        recipe = replace(recipe, pins=replace(pins, audit_sha256=audit_sha256))
        unbound = {shard.name for shard in inherited} | (
            {shard_name("audit", 0)} if frozen else set()
        )
        always_false = {family.name for family in catalog.families if family.always_false}
        always_false = sorted(always_false.union(base.manifest.always_false if base else ()))
        routes = {family.name: family.route for family in catalog.families}
        with showing_repeats(folder):
            splits, gates = check_whole_set(shards, recipe, unbound, always_false, routes)  # pyright: ignore
        manifest = Manifest(
            toolset=contract.name,
            prompt_sha256=prompt.sha256,
            registry_sha256=contract.registry_sha256,
            audit_sha256=audit_sha256,
            audit_canary=canary,
            prompt_file=f"prompt/{recipe.prompt}.toml",
            splits=splits,
            configs=config_splits(files),
            recipe=recipe,
            source=source,
            pyarrow_version=pyarrow.__version__,
            parent=pins.parent_sha256 or None,
            lineage=[*base.manifest.lineage, ancestor_of(base.manifest, pins.parent_sha256)]
            if base
            else [],
            checks=CHECKS,
            gates=gates,
            always_false=always_false,
        )

        sample = _sample(folder, shards)
        table_files = inherited_tables | tables.files
        files |= {path: record_of(content) for path, content in table_files.items()}
        documents = {
            "README.md": render_card(manifest, prompt, sample, files).encode(),
            "report.html": render_report(manifest, sample).encode(),
            "recipe.toml": encode_recipe(recipe),
            "LICENSE": legal_text("LICENSE"),
            "NOTICE": legal_text("NOTICE"),
            manifest.prompt_file: prompt.content,
            **source_files(toolset),
            **(_ancestors(base) if base else {}),
        }
        files |= {path: record_of(content) for path, content in documents.items()}
        manifest = replace(manifest, files=dict(sorted(files.items())))
        _write(folder, documents | table_files | {MANIFEST: encode_manifest(manifest)})
        progress("loading every config", 0, 0)
        check_loading(folder, manifest)
    return manifest


def _check_sizes(recipe: Recipe, parent: Path | None, labelled: Path | None) -> None:
    if parent and not (recipe.train or recipe.validation or labelled):
        raise InputError("an overlay adds rows: give --train N, --validation N or --labelled FILE")
    if not parent and labelled:
        raise InputError("--labelled adds rows to an overlay, so it needs --parent")
    if not parent and not recipe.train and not recipe.pins.parent_sha256:
        raise InputError("train: a release needs at least 2 train rows")


def _check_pins(pinned: Pins, found: Pins) -> None:
    for key in Pins.__struct_fields__:
        wanted, actual, name = (
            getattr(pinned, key),
            getattr(found, key),
            key.removesuffix("_sha256"),
        )
        if wanted and not actual:
            kind = "a release with tables" if name == "tables" else "an overlay"
            raise InputError(f"pins.{key}: this is the recipe of {kind}, so it needs --{name}")
        if wanted and wanted != actual:
            what = "set of tables" if name == "tables" else name
            raise CheckError(
                f"pins.{key}: the {what} has drifted: the recipe pins {wanted}, but its hash is {actual}. "
                "Restore it or, if the change is meant, change the pin"
            )


def _make(tasks: Sequence[MakeShard], runner: Runner) -> list[Shard]:
    done = {task.name: shard for task in tasks if (shard := task.finished())}
    if done:
        runner.progress(f"resuming: {len(done)} of {len(tasks)} shards are done", 0, 0)
    todo = [task for task in tasks if task.name not in done]
    rows = [
        task.source.count(b"\n") if isinstance(task.source, bytes) else task.source.rows
        for task in todo
    ]
    kept = sum(shard.rows for shard in done.values())
    return [*done.values(), *runner.run("generating and checking", todo, rows, kept)]


def _sample(folder: Path, shards: Sequence[Shard]) -> list[Trajectory]:
    """The first groups of train and of validation."""
    sample: list[Trajectory] = []
    for split, size in _SAMPLE_ROWS.items():
        size += len(sample)
        for shard in (shard for shard in shards if shard.split == split and len(sample) < size):
            with (folder / shard.path).open("rb") as lines:
                for _, group in groupby(map(decode_row, lines), key=lambda row: row.group):
                    sample += group
                    if len(sample) >= size:
                        break
    return sample


def _ancestors(parent: Proof) -> dict[str, bytes]:
    paths = [ancestor_path(ancestor.manifest_sha256) for ancestor in parent.manifest.lineage]
    earlier = {
        path: pinned_bytes(parent.folder, path, parent.manifest.files[path]) for path in paths
    }
    return earlier | {ancestor_path(_digest([parent.content])): parent.content}


def _canary(audit_identity: bytes) -> str:
    return f"tooldefer-audit-canary-{UUID(bytes=sha256(b'canary' + audit_identity).digest()[:16])}"


def _digest(parts: Iterable[bytes]) -> str:
    return sha256(b"".join(parts)).hexdigest()


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
