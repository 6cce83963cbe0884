"""Recipes as TOML files."""

import json
import math
import os
import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..source.errors import InputError
from .record import MANIFEST, TABLES, AuditRecipe, Pins, Recipe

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
SCHEMA = _table(
    seed=_SEED,
    toolset={"type": "string", "minLength": 1},
    prompt={"enum": ["full", "compact"]},
    train=_even(0, MAX_ROWS),
    validation=_even(0, MAX_ROWS),
    group_rows=_even(2, 64),
    shard_rows=_even(2, 65_536),
    audit=_table(frozen={"type": "boolean"}, rows=_even(2, MAX_ROWS), seed=_SEED),
    weights=_table(families=_WEIGHTS, domains=_WEIGHTS, difficulty=_WEIGHTS),
    tables=_table(
        path={"type": "string", "minLength": 1, "pattern": r"^[^\x00]*$"},
        share={"type": "number", "exclusiveMinimum": 0, "maximum": 1},
    ),
    pins=_table(**dict.fromkeys(Pins.__struct_fields__, _PIN)),
)


def read_recipe(path: Path) -> Recipe:
    """Raises InputError, which names the key at fault. Paths are taken from the recipe's folder."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_RECIPE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not content.strip():
        raise InputError(f"{path}: the file is empty; for the default recipe, name no file")
    recipe = parse_recipe(content, str(path))
    if given := recipe.tables.path:
        tables = os.path.join(path.parent, os.path.expanduser(given))
        # Someone else's recipe must not pull this machine's files into a release.
        if (path.parent / MANIFEST).exists() and (given != TABLES or os.path.islink(tables)):
            raise InputError(
                f"{path}: tables.path: a release's recipe may only point at its own {TABLES}/ folder"
            )
        recipe = replace(recipe, tables=replace(recipe.tables, path=tables))
    is_path = re.search(r"/|^\.|\.py$", recipe.toolset)
    if (path.parent / MANIFEST).exists() and (
        is_path or os.path.exists(path.parent / recipe.toolset)
    ):
        raise InputError(
            f"{path}: toolset: a release's recipe may not point at code; to use it, copy the recipe out"
        )
    if is_path:
        return replace(
            recipe, toolset=str((path.parent / Path(recipe.toolset).expanduser()).resolve())
        )
    return recipe


def parse_recipe(content: bytes, place: str) -> Recipe:
    if len(content) > MAX_RECIPE_BYTES:
        raise InputError(f"{place}: a recipe has at most {MAX_RECIPE_BYTES:,} bytes")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{place}: not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid TOML: {error}") from None
    return _from_table(table, f"{place}: ")


def checked(recipe: Recipe) -> Recipe:
    """A recipe that was made or changed in code, held to the rules of a file."""
    return _from_table(msgspec.to_builtins(recipe), "")


def default_recipe(toolset: str = "v1") -> Recipe:
    """A toolset's own recipe: the packaged one, or recipe.toml beside its path. Without one, the defaults."""
    path = Path(toolset).expanduser()
    if re.fullmatch(r"[\w-]+", toolset) and packaged_recipe(toolset).is_file():
        return read_recipe(packaged_recipe(toolset))
    if (
        path.exists()
        and (beside := (path if path.is_dir() else path.parent) / "recipe.toml").is_file()
    ):
        return replace(read_recipe(beside), toolset=toolset)
    return checked(Recipe(toolset=toolset))


def packaged_recipe(toolset: str) -> Path:
    return PACKAGED / ("default.toml" if toolset == "v1" else f"{toolset}.toml")


def frozen_audit(toolset: str) -> bytes:
    """The audit that is packaged for a toolset, as one trajectory file."""
    try:
        return (AUDITS / f"{toolset}.jsonl").read_bytes()
    except FileNotFoundError:
        raise InputError(
            f"audit.frozen: toolset {toolset} has no frozen audit; give audit.rows and audit.seed instead, "
            "and carry that audit forward with --parent"
        ) from None


def encode_recipe(recipe: Recipe) -> bytes:
    return "".join(_lines(msgspec.to_builtins(recipe), "")).encode()


def unknown_name(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not one of `known`."""
    close = get_close_matches(name.lower(), list(known), 1)
    return f"did you mean {close[0]}?" if close else f"choose from: {', '.join(known) or '(none)'}"


def _from_table(table: dict[str, Any], place: str) -> Recipe:
    from jsonschema import Draft202012Validator

    for error in Draft202012Validator(SCHEMA).iter_errors(table):
        keys = [str(key) for key in error.absolute_path]
        message = error.message[:200]
        if error.validator == "additionalProperties":
            known = list(error.schema["properties"])  # pyright: ignore
            keys.append(next(key for key in error.instance if key not in known))  # pyright: ignore
            message = f"no such key; {unknown_name(keys[-1], known)}"
        elif error.validator == "multipleOf":
            message = f"{error.instance} is odd, but rows come in pairs, one tool and one defer: give an even number"
        elif keys == ["tables"]:
            message = 'write a [tables] section, with path = "FILE OR FOLDER" under it'
        elif keys == ["tables", "share"]:
            message += "; give a fraction, such as 0.25"
        raise InputError(f"{place}{'.'.join(keys)}: {message}")
    if math.isnan(table.get("tables", {}).get("share", 0)):
        raise InputError(f"{place}tables.share: nan is not a share")
    for kind, weights in table.get("weights", {}).items():
        for name in (name for name, weight in weights.items() if math.isnan(weight)):
            raise InputError(f"{place}weights.{kind}.{name}: nan is not a weight")
        table["weights"][kind] = dict(sorted(weights.items()))
    table["pins"] = {name: pin.lower() for name, pin in table.get("pins", {}).items()}
    try:
        recipe = msgspec.convert(table, Recipe)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}{str(error).replace('$.', '')}") from None
    audit = recipe.audit
    if not audit.frozen:
        return replace(
            recipe,
            audit=AuditRecipe(
                False, audit.rows or AUDIT_ROWS, recipe.seed if audit.seed is None else audit.seed
            ),
        )
    if audit != AuditRecipe(frozen=True):
        raise InputError(
            f"{place}audit.frozen: a frozen audit has no rows or seed to choose; remove one or the other"
        )
    return recipe


def _lines(table: dict[str, Any], path: str) -> Iterable[str]:
    plain = {key: value for key, value in table.items() if not isinstance(value, dict)}
    if path and plain:
        yield f"\n[{path}]\n"
    for key, value in plain.items():
        name = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)
        yield f"{name} = {json.dumps(value, ensure_ascii=False)}\n"
    for key, value in table.items():
        if key not in plain:
            yield from _lines(value, f"{path}.{key}" if path else key)
