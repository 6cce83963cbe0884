"""Recipes as TOML files."""

import math
import os
import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import msgspec
import tomli_w
from msgspec.structs import replace

from ..source.errors import InputError
from .record import MANIFEST, REVIEW, TABLES, AuditRecipe, CardRecipe, ColumnKind, Pins, Recipe

if TYPE_CHECKING:
    from jsonschema import ValidationError

PACKAGED = Path(__file__).parent / "recipes"
AUDITS = Path(__file__).parent / "audits"
MAX_RECIPE_BYTES = 1_000_000
MAX_ROWS = 100_000_000
AUDIT_ROWS = 256
TABLES_SHARE = 0.25


def _table(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _even(least: int, most: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": least, "maximum": most, "multipleOf": 2}


_SEED = {"type": "integer", "minimum": 0, "maximum": 2**63 - 1}
_WEIGHTS = {
    "type": "object",
    "additionalProperties": {"type": "number", "minimum": 0, "maximum": 1_000_000},
}
_PIN = {"type": "string", "pattern": "^[0-9a-fA-F]{64}$"}
_TEXT = {"type": "string", "maxLength": 1000}
_COLUMN = {
    **_table(
        heading=_TEXT, file=_TEXT, kind={"enum": list(get_args(ColumnKind))}, name=_TEXT, unit=_TEXT
    ),
    "required": ["heading"],
}
_PATH = {"type": "string", "minLength": 1, "pattern": r"^[^\x00]*$"}
_LONG_TEXT = {"type": "string", "maxLength": 20_000}
_CARD = _table(
    name=_TEXT,
    version={"type": "string", "pattern": r"^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*\Z", "maxLength": 100},
    repo={"type": "string", "pattern": r"^[A-Za-z0-9][\w.-]{0,95}/[A-Za-z0-9_][\w.-]{0,95}\Z"},
    description=_LONG_TEXT,
    license=_TEXT,
    authors={"type": "array", "items": _TEXT},
    citation=_LONG_TEXT,
)
# What to write, for the keys where the schema's own message would not say.
_HINTS = {
    "configs": 'give a list of one or more names, such as ["sft", "audit"]',
    "avoid": 'give a list of paths, such as ["cases.jsonl"]',
    "tables": 'write a [tables] section, with path = "FILE OR FOLDER" under it',
    "tables.share": "give a fraction above 0 and up to 1, such as 0.25",
    "card.repo": 'give the dataset\'s name on the Hub, as "NS/NAME"',
    "card.version": 'give letters and digits joined by . - or _, such as "v2.1"',
    "card.authors": 'give a list, such as ["Acme Research"]',
}
SCHEMA = _table(
    seed=_SEED,
    toolset={"type": "string", "minLength": 1},
    prompt={"enum": ["full", "compact"]},
    train=_even(0, MAX_ROWS),
    validation=_even(0, MAX_ROWS),
    group_rows=_even(2, 64),
    shard_rows=_even(2, 65_536),
    configs={"type": "array", "items": {"type": "string"}, "minItems": 1},
    review={**_PATH, "type": ["string", "array"], "items": _PATH},
    avoid={"type": "array", "items": _PATH},
    card=_CARD,
    audit=_table(frozen={"type": "boolean"}, rows=_even(2, MAX_ROWS), seed=_SEED),
    weights=_table(
        of_added_rows={"type": "boolean"}, families=_WEIGHTS, domains=_WEIGHTS, difficulty=_WEIGHTS
    ),
    tables=_table(
        path=_PATH,
        share={"type": "number", "exclusiveMinimum": 0, "maximum": 1},
        columns={"type": "array", "items": _COLUMN},
    ),
    pins=_table(**dict.fromkeys(Pins.__struct_fields__, _PIN)),
)


def read_recipe(path: Path) -> Recipe:
    """The recipe in a TOML file, with its paths taken from the file's folder.

    Raises InputError, which names the key at fault.
    """
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_RECIPE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not content.strip():
        raise InputError(f"{path}: the file is empty; for the default recipe, name no file")
    recipe = parse_recipe(content, str(path))
    if recipe.tables.path:
        tables = _path(recipe.tables.path, path, key="tables.path", shipped=TABLES)
        recipe = replace(recipe, tables=replace(recipe.tables, path=tables))
    if recipe.review:
        files = (_path(given, path, key="review", shipped=REVIEW) for given in recipe.review_files)
        recipe = replace(recipe, review=tuple(files))
    if recipe.avoid:
        avoid = tuple(_path(given, path, key="avoid") for given in recipe.avoid)
        recipe = replace(recipe, avoid=avoid)
    return replace(recipe, toolset=_toolset_path(recipe.toolset, path))


def parse_recipe(content: bytes, place: str) -> Recipe:
    """The recipe that these bytes spell. `place` names them in errors."""
    if len(content) > MAX_RECIPE_BYTES:
        raise InputError(f"{place}: a recipe has at most {MAX_RECIPE_BYTES:,} bytes")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{place}: not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid TOML: {error}") from None
    try:
        return _from_table(table)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def encode_recipe(recipe: Recipe) -> bytes:
    """The recipe as a TOML file."""
    return tomli_w.dumps(_as_table(recipe)).encode()


def checked(recipe: Recipe) -> Recipe:
    """A recipe that was made or changed in code, held to the rules of a file."""
    return _from_table(_as_table(recipe))


def default_recipe(toolset: str = "v1") -> Recipe:
    """A toolset's own recipe: the packaged one, recipe.toml beside its path, or the defaults."""
    if re.fullmatch(r"[\w-]+", toolset) and packaged_recipe(toolset).is_file():
        return read_recipe(packaged_recipe(toolset))
    path = Path(toolset).expanduser()
    beside = (path if path.is_dir() else path.parent) / "recipe.toml"
    if path.exists() and beside.is_file():
        return replace(read_recipe(beside), toolset=toolset)
    return checked(Recipe(toolset=toolset))


def packaged_recipe(toolset: str) -> Path:
    """Where the recipe of a built-in toolset is."""
    return PACKAGED / ("default.toml" if toolset == "v1" else f"{toolset}.toml")


def frozen_audit(toolset: str) -> bytes:
    """The audit that is packaged for a toolset, as one trajectory file."""
    try:
        return (AUDITS / f"{toolset}.jsonl").read_bytes()
    except FileNotFoundError:
        raise InputError(
            f"audit.frozen: toolset {toolset} has no frozen audit; give audit.rows and audit.seed "
            "instead, and carry that audit forward with --parent"
        ) from None


def unknown_name(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not one of `known`."""
    close = get_close_matches(name.lower(), list(known), 1)
    return f"did you mean {close[0]}?" if close else f"choose from: {', '.join(known) or '(none)'}"


def _is_in_release(recipe_file: Path) -> bool:
    """Such a recipe may be anyone's, so it must not run code or take files from this machine."""
    return (recipe_file.parent / MANIFEST).exists()


def _path(given: str, recipe_file: Path, *, key: str, shipped: str | None = None) -> str:
    """A path from the recipe's folder. `shipped` is the only one that a release's may give."""
    is_address = given.startswith("hf://")
    path = given if is_address else os.path.join(recipe_file.parent, os.path.expanduser(given))
    if _is_in_release(recipe_file) and (given != shipped or os.path.islink(path)):
        allowed = f"only point at its own {shipped}" if shipped else "name no file"
        raise InputError(f"{recipe_file}: {key}: a release's recipe may {allowed}")
    return path


def _toolset_path(given: str, recipe_file: Path) -> str:
    """A toolset's path from the recipe's folder, or its name unchanged."""
    is_path = re.search(r"/|^\.|\.py$", given)
    if _is_in_release(recipe_file) and (is_path or os.path.exists(recipe_file.parent / given)):
        raise InputError(
            f"{recipe_file}: toolset: a release's recipe may not point at code; to use it, copy "
            "the recipe out"
        )
    return str((recipe_file.parent / Path(given).expanduser()).resolve()) if is_path else given


def _as_table(recipe: Recipe) -> dict[str, Any]:
    """The recipe as TOML would give it, without the keys that are not set."""
    table = _with_lists(msgspec.to_builtins(recipe))
    return {key: value for key, value in table.items() if value not in (None, {})}


def _with_lists(value: Any) -> Any:
    """The schema takes lists, and not the tuples that `to_builtins` leaves."""
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return [_with_lists(item) for item in value] if isinstance(value, list | tuple) else value


def _from_table(table: dict[str, Any]) -> Recipe:
    _check_schema(table)
    given = table.get("weights", {})
    weights = {kind: named for kind, named in given.items() if isinstance(named, dict)}
    _check_numbers(table.get("tables", {}).get("share", 0), weights)
    # Recipes that mean the same are equal, whatever the order of weights and the case of pins.
    table["weights"] = given | {kind: dict(sorted(weights[kind].items())) for kind in weights}
    table["pins"] = {name: pin.lower() for name, pin in table.get("pins", {}).items()}
    try:
        recipe = msgspec.convert(table, Recipe)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("$.", "")) from None
    return replace(recipe, audit=_completed_audit(recipe), card=_tidied_card(recipe.card))


def _check_schema(table: dict[str, Any]) -> None:
    # This takes a tenth of a second to import, and verifying does not need it.
    from jsonschema import Draft202012Validator

    error = next(Draft202012Validator(SCHEMA).iter_errors(table), None)
    if error:
        raise InputError(_explain(error))


def _explain(error: "ValidationError") -> str:
    keys = [str(key) for key in error.absolute_path]
    message = error.message[:200]
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])  # pyright: ignore
        keys.append(next(key for key in error.instance if key not in known))  # pyright: ignore
        message = f"no such key; {unknown_name(keys[-1], known)}"
    elif error.validator == "multipleOf":
        message = (
            f"{error.instance} is odd, but rows come in pairs, one tool and one defer: give an "
            "even number"
        )
    elif hint := _HINTS.get(".".join(keys)):
        message += f"; {hint}"
    return f"{'.'.join(keys)}: {message}"


def _check_numbers(share: float, weights: dict[str, dict[str, float]]) -> None:
    """TOML can spell nan, which passes every bound of a schema."""
    if math.isnan(share):
        raise InputError("tables.share: nan is not a share")
    for kind, given in weights.items():
        for name, weight in given.items():
            if math.isnan(weight):
                raise InputError(f"weights.{kind}.{name}: nan is not a weight")


def _tidied_card(card: CardRecipe) -> CardRecipe:
    """With its names on one line each. A blank value is no value, and so chooses no licence."""
    return replace(
        card,
        name=" ".join(card.name.split()),
        license=" ".join(card.license.split()),
        authors=tuple(" ".join(author.split()) for author in card.authors if author.strip()),
        description=card.description.strip(),
        citation=card.citation.strip(),
    )


def _completed_audit(recipe: Recipe) -> AuditRecipe:
    audit = recipe.audit
    if not audit.frozen:
        seed = recipe.seed if audit.seed is None else audit.seed
        return AuditRecipe(rows=audit.rows or AUDIT_ROWS, seed=seed)
    if audit != AuditRecipe(frozen=True):
        raise InputError(
            "audit.frozen: a frozen audit has no rows or seed to choose; remove one or the other"
        )
    return audit
