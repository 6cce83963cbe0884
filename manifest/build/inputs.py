"""All that a build reads, gathered and held to the recipe's pins before a row is made."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from ...prompt.selector import Prompt
from ...source.canonical import encode_rows
from ...source.errors import CheckError, InputError
from ..executors import Runner
from ..planning.tables import Notify, Tables, read_tables, shipped_tables
from ..recipe import TABLES_SHARE, encode_recipe, frozen_audit
from ..record import REVIEW, TABLES, AuditRecipe, LeftOut, Pins, Recipe, TablesRecipe, read_manifest
from ..sources import fingerprint, hashes_digest
from ..toolsets import LoadedToolset
from ..verify.proof import Proof
from ..views.configs import choose_configs
from .leaving import Exclusions, as_earlier_builds_kept, drop_unwanted, read_exclusions
from .overlay import inherited_card, prove_parent, read_labelled

# For messages, where a pin's own name would not do.
_NEEDED_BY = {"tables": "a release with tables", "avoid": "a release that avoids some cases"}
_PINNED = {"labelled": "labelled file", "tables": "set of tables", "avoid": "set of files to avoid"}
_WAYS_OUT = {
    "audit": "Another tooldefer, toolset or weights generate another audit. Keep the pinned one "
    "by giving its release as --parent"
}


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """What a release is made from."""

    #: As the release records it: with no path, and with every pin that is known so far.
    recipe: Recipe
    toolset: LoadedToolset
    prompt: Prompt
    configs: tuple[str, ...]
    parent: Proof | None
    #: Model-labelled rows, as the trajectory files of some train shards.
    labelled: list[bytes]
    exclusions: Exclusions
    #: The model-labelled rows that those rule out.
    dropped: LeftOut
    #: The toolset's packaged audit as a trajectory file, if the recipe takes it.
    frozen_audit: bytes
    #: The tables that this release adds, and the parent's table files.
    tables: Tables
    inherited_tables: dict[str, bytes]

    @property
    def key(self) -> str:
        """Equal for two builds whose shards are the same, so that one can resume the other."""
        unwanted = self.exclusions.unwanted
        rejected = sorted(unwanted.rejected), sorted(unwanted.ever_rejected)
        identity = encode_recipe(self.recipe) + f"{fingerprint(self.toolset)}{rejected}".encode()
        return sha256(identity).hexdigest()[:32]


def check_sizes(recipe: Recipe, parent: Path | None, labelled: Path | None) -> None:
    """Raises InputError if the build would add no row, or would have no train split."""
    if parent and not (recipe.train or recipe.validation or labelled or recipe.review):
        raise InputError("an overlay adds rows: give --train N, --validation N or --labelled FILE")
    if not parent and labelled:
        raise InputError("--labelled adds rows to an overlay, so it needs --parent")
    if not parent and not recipe.train and not recipe.pins.parent_sha256:
        raise InputError("train: a release needs at least 2 train rows")


def gather_inputs(
    recipe: Recipe,
    toolset: LoadedToolset,
    *,
    parent: Path | None,
    labelled: Path | None,
    runner: Runner,
    notify: Notify,
) -> Inputs:
    """Read and check the labelled rows, the parent, the review, the audit and the tables."""
    contract = toolset.contract
    if recipe.prompt not in contract.prompts:
        raise InputError(f"prompt: toolset {contract.name} has no {recipe.prompt} prompt")
    prompt = contract.prompts[recipe.prompt]
    inherited_configs = list(read_manifest(parent).configs) if parent else None
    configs = choose_configs(recipe.configs or inherited_configs)

    offered = read_labelled(labelled, contract) if labelled else []
    base = prove_parent(parent, prompt.sha256, runner) if parent else None
    exclusions = read_exclusions(recipe, base, notify)
    rows, dropped = drop_unwanted(offered, exclusions.unwanted)
    starts = range(0, len(rows), recipe.shard_rows)
    given = [encode_rows(rows[start : start + recipe.shard_rows]) for start in starts]
    audit = frozen_audit(contract.name) if recipe.audit.frozen and not base else b""
    inherited_tables = shipped_tables(base.folder, base.manifest) if base else {}
    tables = read_tables(recipe, toolset, inherited_tables, notify)

    # A generated audit's hash is not known yet, so until then its pin stands for it.
    audit_sha256 = base.manifest.audit_sha256 if base else _digest(audit)
    pins = Pins(
        prompt_sha256=prompt.sha256,
        registry_sha256=contract.registry_sha256,
        audit_sha256=audit_sha256 or recipe.pins.audit_sha256,
        parent_sha256=base.sha256 if base else "",
        labelled_sha256=_digest(b"".join(given)),
        tables_sha256=tables.sha256,
        avoid_sha256=hashes_digest(exclusions.hashes),
    )
    earlier = as_earlier_builds_kept(offered, exclusions, dropped)
    is_same_file = any(
        _digest(encode_rows(kept)) == recipe.pins.labelled_sha256 for kept in earlier
    )
    check_pins(replace(recipe.pins, labelled_sha256="") if is_same_file else recipe.pins, pins)

    recipe = replace(recipe, toolset=contract.name, configs=configs, pins=pins)
    return Inputs(
        recipe=_as_recorded(recipe, base, tables, exclusions),
        toolset=toolset,
        prompt=prompt,
        configs=configs,
        parent=base,
        labelled=given,
        exclusions=exclusions,
        dropped=dropped,
        frozen_audit=audit,
        tables=tables,
        inherited_tables=inherited_tables,
    )


def _as_recorded(
    recipe: Recipe, parent: Proof | None, tables: Tables, exclusions: Exclusions
) -> Recipe:
    """A path is a setting of the run, so a release's recipe names only what the release ships."""
    recipe = replace(recipe, review=REVIEW if exclusions.decisions else None, avoid=None)
    if tables.files:
        # The shipped files hold the corrections of their columns.
        recipe = replace(recipe, tables=TablesRecipe(TABLES, recipe.tables.share or TABLES_SHARE))
    if parent:
        card = inherited_card(recipe.card, parent.manifest)
        recipe = replace(recipe, audit=AuditRecipe(), card=card)
    return recipe


def check_pins(pinned: Pins, found: Pins) -> None:
    """Raises InputError if something pinned was not given, and CheckError if it has drifted."""
    for key in Pins.__struct_fields__:
        wanted, actual = getattr(pinned, key), getattr(found, key)
        name = key.removesuffix("_sha256")
        if wanted and not actual:
            kind = _NEEDED_BY.get(name, "an overlay")
            raise InputError(f"pins.{key}: this is the recipe of {kind}, so it needs --{name}")
        if wanted and wanted != actual:
            what = _PINNED.get(name, name)
            way_out = _WAYS_OUT.get(name, "Restore it")
            raise CheckError(
                f"pins.{key}: the {what} has drifted: the recipe pins {wanted}, but its hash is "
                f"{actual}. {way_out} or, if the change is meant, change the pin"
            )


def _digest(content: bytes) -> str:
    """The pin of something that a release may lack."""
    return sha256(content).hexdigest() if content else ""
