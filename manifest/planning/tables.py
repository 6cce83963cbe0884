"""A user's tables in a release: which are used, the split of each, and the files that pin them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ...generators.plan import ShardPlan
from ...generators.shard import Tools
from ...generators.tables.files import Found, find_tables, read_file
from ...generators.tables.rows import MOST_ALIKE, Grounder, carried
from ...generators.tables.table import Table
from ...source.errors import InputError
from ...source.trajectory import Split, Trajectory
from ...validators.rows import check_row
from ..record import TABLES, Manifest, Recipe, TablesRecipe
from ..sources import record_of, tables_digest
from ..stored import pinned_bytes
from ..toolsets import LoadedToolset
from .rows import plan_rows

#: They are made in one process and held until their shards are written.
MAX_TABLE_ROWS = 500_000
_MOST_NOTES = 5

Notify = Callable[[str], None]


def silent(note: str) -> None:
    pass


class Tables(NamedTuple):
    #: Each with its file's name, in the order of their identities, which the files' names and order do not affect.
    tables: dict[Table, str]
    #: What the release ships, by its path there.
    files: dict[str, bytes]

    @property
    def sha256(self) -> str:
        return tables_digest(map(record_of, self.files.values()))


def shipped_tables(
    folder: Path, manifest: Manifest, parent: Manifest | None = None
) -> dict[str, bytes]:
    """A release's table files; with a `parent`, only those that it added."""
    return {
        path: pinned_bytes(folder, path, record)
        for path, record in manifest.table_files(parent).items()
    }


def read_tables(
    recipe: Recipe, toolset: LoadedToolset, inherited: Mapping[str, bytes], notify: Notify
) -> Tables:
    """The recipe's tables that can be read and are new. Raises InputError if it names a path that has none."""
    if not recipe.tables.path:
        if recipe.tables.share:
            raise InputError(
                "tables.share: a share needs tables; give --tables PATH, or tables.path in the recipe"
            )
        return Tables({}, {})
    if not recipe.train and not recipe.validation:
        raise InputError(
            "tables: no rows are asked for, so none can be grounded; give --train N or --validation N"
        )
    if not carried(toolset.catalog()):
        raise InputError(
            f"tables: toolset {toolset.contract.name} has no families that make claims on a table; v1 and extended do"
        )
    path, notes = Path(recipe.tables.path), list[str]()
    chosen = _choose(
        find_tables(path),
        {table.identity for table in stored_tables(inherited).tables},
        notes.append,
    )
    notes = list(map(_printable, notes))
    if not chosen.tables:
        raise InputError("\n".join([f"tables: no table at {path} can be used", *notes]))
    for note in notes:
        notify(note)
    count = f"{len(chosen.tables):,} table{'s' * (len(chosen.tables) > 1)}"
    notify(
        f"The release will hold every cell of {count} from {path}, in its rows and under {TABLES}/. "
        "Whoever gets the release can read them, and pushing it publishes them."
    )
    return chosen


def stored_tables(files: Mapping[str, bytes]) -> Tables:
    return _choose(
        (found for path in sorted(files) for found in read_file(path, files[path])), set(), silent
    )


def _choose(everything: Iterable[Found], inherited: set[str], notify: Notify) -> Tables:
    readable: list[tuple[Table, Found]] = []
    for found in everything:
        if isinstance(found.table, Table):
            readable.append((found.table, found))
        else:
            notify(f"skipped {found.name}: {found.table}")
    kept: dict[str, tuple[Table, Found]] = {}
    for table, found in sorted(
        readable, key=lambda pair: (pair[0].identity, pair[0].grounding, pair[1].content)
    ):
        if table.identity in inherited:
            notify(
                f"skipped {found.name}: the parent release already has a table with these figures"
            )
        elif table.identity in kept:
            notify(
                f"skipped {found.name}: it has the same figures as {kept[table.identity][1].name}"
            )
        else:
            kept[table.identity] = table, found
    for table, found in sorted(kept.values(), key=lambda pair: pair[1].name):
        for reason in table.left_out[:_MOST_NOTES]:
            notify(f"{found.name}: no claims on {reason}")
        if len(table.left_out) > _MOST_NOTES:
            notify(
                f"{found.name}: nor on {len(table.left_out) - _MOST_NOTES} more rows, columns or cells"
            )
    names = {table: found.name for table, found in kept.values()}
    return Tables(names, {_path(found): found.content for _, found in kept.values()})


def _printable(note: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in note)


def _path(found: Found) -> str:
    """A name that is safe on any file system, and says nothing of the folders that held the file."""
    digest = sha256(found.content).hexdigest()[:12]
    words = re.findall(
        r"[a-z0-9]+",
        re.sub(r"\.(?:[ct]sv|txt|xls[xm])\b", "", found.name.rpartition("/")[2].lower()),
    )
    stem = "-".join(word for word in words if word != digest)[:60].strip("-")
    return f"{TABLES}/{digest}{'-' * bool(stem)}{stem}{found.suffix}"


def ground_in_tables(
    plans: list[ShardPlan],
    tables: Tables,
    recipe: Recipe,
    toolset: LoadedToolset,
    notify: Notify = silent,
) -> list[ShardPlan]:
    """One split's plans, with the recipe's share of their rows made on that split's tables."""
    if not plans or not tables.tables or plans[0].split == "audit":
        return plans
    split, contract, catalog = plans[0].split, toolset.contract, toolset.catalog()
    rows, ours = sum(plan.rows for plan in plans), _tables_of(split, list(tables.tables), recipe)
    share = recipe.tables.share or 0
    wanted = 2 * round(share * rows / 2)
    tools = Tools(
        contract.execute, {operation.family: operation.roles for operation in contract.operations}
    )
    grounder = Grounder(catalog, tools, ours, lambda row: check_row(row, contract) is None)
    grounded = grounder.ground(plans, min(share, MAX_TABLE_ROWS / rows))
    made = 2 * grounder.used.total()
    note = f"{split}: {made:,} of {rows:,} rows ({made / rows:.1%}) are grounded in {len(grounder.used):,} tables"
    if made < wanted:
        note += f", short of the {wanted:,} asked for: {_shortfall(plans, made, wanted, ours, carried(catalog))}"
    notify(note.replace(" in 1 tables", " in 1 table"))
    if unused := sorted(tables.tables[table] for table in ours if not grounder.used[table]):
        more = f" and {len(unused) - _MOST_NOTES:,} more" * (len(unused) > _MOST_NOTES)
        notify(
            _printable(
                f"{split}: no row came from {', '.join(unused[:_MOST_NOTES])}{more}, included all the same"
            )
        )
    return grounded


def sample_on_tables(
    path: str, recipe: Recipe, toolset: LoadedToolset, notify: Notify
) -> list[Trajectory]:
    """As many of the recipe's train rows as these tables can ground: a pair from each table in turn."""
    recipe = replace(recipe, validation=0, tables=TablesRecipe(path, 1.0))
    tables = read_tables(recipe, toolset, {}, notify)
    plans = ground_in_tables(plan_rows(recipe, toolset.catalog(), "train"), tables, recipe, toolset)
    groups = [group for plan in plans for group in plan.given]
    if not groups:
        raise InputError(f"tables: {path} has nothing for these families to make a claim on")
    return [
        row
        for at in range(0, max(map(len, groups)), 2)
        for group in groups
        for row in group[at : at + 2]
    ]


def _tables_of(split: Split, tables: list[Table], recipe: Recipe) -> list[Table]:
    """Validation takes tables in proportion to its rows, and leaves train at least one."""
    held_out = round(len(tables) * recipe.validation / (recipe.train + recipe.validation))
    held_out = min(max(held_out, recipe.validation > 0), len(tables) - (recipe.train > 0))
    return tables[:held_out] if split == "validation" else tables[held_out:]


def _shortfall(
    plans: Sequence[ShardPlan], made: int, wanted: int, tables: list[Table], families: list[str]
) -> str:
    if not tables:
        return "a table stays in one split, and the only one is in train"
    if made >= MAX_TABLE_ROWS:
        return f"a split has at most {MAX_TABLE_ROWS:,} rows from tables"
    pairs = [pair for plan in plans for pair in plan.pairs]
    room = 2 * min(sum(pair[2] for pair in pairs if pair[side] in families) for side in (0, 1))
    others = sorted({name for pair in pairs for name in pair[:2]}.difference(families))
    reasons: list[str] = []
    if room < wanted:
        reasons.append(
            f"the family weights leave room for {room:,}, since a table has nothing for {', '.join(others)} "
            "(lower their weights)"
        )
    if made < min(room, wanted):
        reasons.append(
            f"its tables have no more to say for the families that are left, which may each use the same cells for "
            f"{MOST_ALIKE} true and {MOST_ALIKE} false claims (add tables, or ones with periods, totals and a scale)"
        )
    return "; and ".join(reasons)
