"""A user's tables in a release: which are used, the split of each, and the files that pin them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ...generators.plan import ShardPlan
from ...generators.tables.extract import Correction
from ...generators.tables.files import Found, find_tables, read_file
from ...generators.tables.rows import MOST_ALIKE, Grounder, carried
from ...generators.tables.table import Table
from ...generators.tables.windows import Window
from ...source.errors import InputError
from ...source.terminal import escaped
from ...source.trajectory import Split, Trajectory
from ...validators.rows import check_row
from ..record import TABLES, ColumnRecipe, Manifest, Recipe
from ..sources import record_of, tables_digest
from ..stored import pinned_bytes
from ..toolsets import LoadedToolset
from .rows import plan_rows

#: They are made in one process and held until their shards are written.
MAX_TABLE_ROWS = 500_000
_MOST_NOTES = 5
_ENDING = re.compile(r"\.(?:[ct]sv|txt|xls[xm]|parquet|md|markdown|html?)\b")

Notify = Callable[[str], None]
Windows = dict[Table, list[Window]]


def silent(note: str) -> None:
    """A `Notify` that tells nobody."""


class Tables(NamedTuple):
    """The tables that a build adds."""

    #: Each with its file's name. Their order does not depend on the files' names or order.
    tables: dict[Table, str]
    #: What the release ships, by its path there.
    files: dict[str, bytes]

    @property
    def sha256(self) -> str:
        """The pin of the whole set."""
        return tables_digest(map(record_of, self.files.values()))


def shipped_tables(
    folder: Path, manifest: Manifest, parent: Manifest | None = None
) -> dict[str, bytes]:
    """A release's table files; with a `parent`, only those that it added."""
    return {
        path: pinned_bytes(folder, path, record)
        for path, record in manifest.table_files(parent).items()
    }


def stored_tables(files: Mapping[str, bytes]) -> Tables:
    """The tables in the files that a release ships."""
    found = (table for path in sorted(files) for table in read_file(path, files[path]))
    return _choose(found, inherited=[], notify=silent)


def read_tables(
    recipe: Recipe, toolset: LoadedToolset, inherited: Mapping[str, bytes], notify: Notify
) -> Tables:
    """The recipe's tables that can be read, less those among a parent's `inherited` files.

    Raises InputError if it names a path that has none.
    """
    _check_request(recipe, toolset)
    if not recipe.tables.path:
        return Tables({}, {})
    path, columns = Path(recipe.tables.path), recipe.tables.columns
    found = list(find_tables(path, lambda name: _corrections(columns, name)))
    notes: list[str] = []
    chosen = _choose(found, list(stored_tables(inherited).tables), notes.append)
    notes = [escaped(note) for note in notes]
    if not chosen.tables:
        raise InputError("\n".join([f"tables: no table at {path} can be used", *notes]))
    for note in notes:
        notify(note)
    _check_corrections(columns, found)

    held = f"every visible cell of {_counted(len(chosen.tables), 'table')} from {path}"
    if any(table.has_prose for table in chosen.tables):
        held += ", and the paragraphs next to each table of a document"
    notify(
        f"The release will hold {held}, in its rows and under {TABLES}/. "
        "Whoever gets the release can read them, and pushing it publishes them."
    )
    return chosen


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
    split, catalog = plans[0].split, toolset.catalog()
    windows = _windows_of(split, list(tables.tables), recipe)
    grounder = Grounder(
        catalog,
        toolset.tools(),
        windows,
        proven=lambda row: check_row(row, toolset.contract, new=True) is None,
    )
    rows, share = sum(plan.rows for plan in plans), recipe.tables.share or 0
    grounded = grounder.ground(plans, min(share, MAX_TABLE_ROWS / rows))

    made, wanted = 2 * grounder.used.total(), 2 * round(share * rows / 2)
    note = f"{split}: {made:,} of {rows:,} rows ({made / rows:.1%}) are grounded in "
    note += _counted(len(grounder.used), "table")
    if made < wanted:
        why = _shortfall(plans, made, wanted, windows, carried(catalog))
        note += f", short of the {wanted:,} asked for: {why}"
    notify(note)
    unused = sorted(tables.tables[table] for table in windows if not grounder.used[table])
    if unused:
        notify(escaped(f"{split}: no row came from {_first_few(unused)}, included all the same"))
    return grounded


def sample_on_tables(
    path: str, recipe: Recipe, toolset: LoadedToolset, notify: Notify
) -> list[Trajectory]:
    """Train rows on these tables, a pair from each in turn. `notify` hears how each was read."""
    recipe = replace(recipe, validation=0, tables=replace(recipe.tables, path=path, share=1.0))
    tables = read_tables(recipe, toolset, {}, notify)
    for table, name in sorted(tables.tables.items(), key=lambda pair: pair[1]):
        notify(escaped(f"{name}: " + "\n  ".join(table.reading)))
    plans = plan_rows(recipe, toolset.catalog(), "train")
    plans = ground_in_tables(plans, tables, recipe, toolset)

    table_of = {window.grounding: table for table in tables.tables for window in table.windows}
    rows: dict[Table, list[Trajectory]] = {}
    for group in (group for plan in plans for group in plan.given):
        rows.setdefault(table_of[group[0].grounding], []).extend(group)
    if not rows:
        raise InputError(f"tables: {path} has nothing for these families to make a claim on")
    turns = range(0, max(map(len, rows.values())), 2)
    return [row for at in turns for own in rows.values() for row in own[at : at + 2]]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _first_few(names: list[str]) -> str:
    shown = ", ".join(names[:_MOST_NOTES])
    return shown if len(names) <= _MOST_NOTES else f"{shown} and {len(names) - _MOST_NOTES:,} more"


def _check_request(recipe: Recipe, toolset: LoadedToolset) -> None:
    if not recipe.tables.path:
        if recipe.tables.share or recipe.tables.columns:
            what = "share: a share" if recipe.tables.share else "columns: a correction"
            raise InputError(
                f"tables.{what} needs tables; give --tables PATH, or tables.path in the recipe"
            )
        return
    if not recipe.train and not recipe.validation:
        raise InputError(
            "tables: no rows are asked for, so none can be grounded; "
            "give --train N or --validation N"
        )
    if not carried(toolset.catalog()):
        raise InputError(
            f"tables: toolset {toolset.contract.name} has no families that make claims on a "
            "table; v1 and extended do"
        )


def _correction(column: ColumnRecipe) -> Correction:
    return Correction(column.heading, kind=column.kind, name=column.name, unit=column.unit)


def _corrections(columns: Sequence[ColumnRecipe], name: str) -> list[Correction]:
    """Those for the file at this path below the folder. A pattern may match just its name."""
    names = (name, name.rpartition("/")[2])
    return [
        _correction(column)
        for column in columns
        if any(fnmatchcase(candidate, column.file) for candidate in names)
    ]


def _check_corrections(columns: Sequence[ColumnRecipe], found: list[Found]) -> None:
    tables = [one.table for one in found if isinstance(one.table, Table)]
    applied = {correction for table in tables for correction in table.corrections}
    idle = [column for column in columns if _correction(column) not in applied]
    if idle:
        raise InputError(
            f"tables.columns: no table that can be read has a column {idle[0].heading!r} in a "
            f"file that matches {idle[0].file!r}, or an earlier entry already corrects it; "
            "`tooldefer preview --tables` lists the columns"
        )


def _choose(everything: Iterable[Found], inherited: list[Table], notify: Notify) -> Tables:
    """The tables that could be read, less those that repeat a parent's or each other."""
    readable: list[tuple[Table, Found]] = []
    for found in everything:
        if isinstance(found.table, Table):
            readable.append((found.table, found))
        else:
            notify(f"skipped {found.name}: {found.table}")
    readable.sort(
        key=lambda pair: (pair[0].identity, pair[0].windows[0].grounding, pair[1].content)
    )

    parents = {table.identity for table in inherited}
    parents.update(window.grounding for table in inherited for window in table.windows)
    kept: dict[str, tuple[Table, Found]] = {}
    for table, found in readable:
        if table.identity in parents or any(w.grounding in parents for w in table.windows):
            notify(f"skipped {found.name}: the parent release already has a table with its figures")
        elif table.identity in kept:
            twin = kept[table.identity][1].name
            notify(f"skipped {found.name}: it has the same figures as {twin}")
        else:
            kept[table.identity] = table, found

    for table, found in sorted(kept.values(), key=lambda pair: pair[1].name):
        for reason in table.left_out[:_MOST_NOTES]:
            notify(f"{found.name}: no claims on {reason}")
        if (more := len(table.left_out) - _MOST_NOTES) > 0:
            notify(f"{found.name}: nor on {more:,} more rows, columns or cells")
    return Tables(
        tables={table: found.name for table, found in kept.values()},
        files={_path(found): found.content for _, found in kept.values()},
    )


def _path(found: Found) -> str:
    """A name that is safe on any file system, and says nothing of the file's folders."""
    digest = sha256(found.content).hexdigest()[:12]
    words = re.findall(r"[a-z0-9]+", _ENDING.sub("", found.name.rpartition("/")[2].lower()))
    stem = "-".join(word for word in words if word != digest)[:60].strip("-")
    return f"{TABLES}/{digest}-{stem}{found.suffix}" if stem else f"{TABLES}/{digest}{found.suffix}"


def _windows_of(split: Split, tables: list[Table], recipe: Recipe) -> Windows:
    """Each table goes to one split. A lone table is shared out by bands of rows instead."""
    windows = _distinct_windows(tables)
    if len(tables) > 1:
        held_out = _held_out(len(tables), recipe)
        ours = tables[:held_out] if split == "validation" else tables[held_out:]
        return {table: windows[table] for table in ours if windows[table]}
    (table,) = tables
    bands = list(dict.fromkeys(window.band for window in windows[table]))
    bands.sort(key=lambda band: sha256(f"{table.identity}/{band}".encode()).digest())
    held_out = _held_out(len(bands), recipe)
    our_bands = set(bands[:held_out] if split == "validation" else bands[held_out:])
    shared = [window for window in windows[table] if window.band in our_bands]
    return {table: shared} if shared else {}


def _distinct_windows(tables: list[Table]) -> Windows:
    """Two editions of a table have windows in common, and a grounding is in one split only."""
    seen: set[str] = set()
    windows: Windows = {table: [] for table in tables}
    for table in tables:
        for window in table.windows:
            if window.grounding not in seen:
                seen.add(window.grounding)
                windows[table].append(window)
    return windows


def _held_out(count: int, recipe: Recipe) -> int:
    """Validation takes its share of them, and at least one if that leaves train one."""
    share = round(count * recipe.validation / (recipe.train + recipe.validation))
    least = 1 if recipe.validation else 0
    most = count - 1 if recipe.train else count
    return min(max(share, least), most)


def _shortfall(
    plans: Sequence[ShardPlan], made: int, wanted: int, windows: Windows, families: list[str]
) -> str:
    if not windows:
        return "a table this small stays in one split, and the only one is in train"
    if made >= MAX_TABLE_ROWS:
        return f"a split has at most {MAX_TABLE_ROWS:,} rows from tables"
    pairs = [pair for plan in plans for pair in plan.pairs]
    calls = sum(count for tool, _, count in pairs if tool in families)
    deferrals = sum(count for _, reason, count in pairs if reason in families)
    room = 2 * min(calls, deferrals)
    reasons: list[str] = []
    if room < wanted:
        others = {name for tool, reason, _ in pairs for name in (tool, reason)} - set(families)
        reasons.append(
            f"the family weights leave room for {room:,}, since a table has nothing for "
            f"{', '.join(sorted(others))} (lower their weights)"
        )
    if made < min(room, wanted):
        reasons.append(
            "its tables have no more to say for the families that are left, which may each use "
            f"the same cells for {MOST_ALIKE} true and {MOST_ALIKE} false claims (add tables, or "
            "ones with periods, totals and a scale)"
        )
    return "; and ".join(reasons)
