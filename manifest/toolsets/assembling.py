"""Putting a toolset together from its registry, its prompts and what its file declared."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...prompt.selector import Prompt, packaged_prompt
from ...source import extended_tools
from ...source.errors import InputError
from ...source.registry import Registry, assemble_registry
from ...source.unfinished import check_finished
from ...validators.declared import contract_of, prompts_of
from ...validators.v1 import V1
from .importing import Imported, import_installed
from .loaded import LoadedToolset

if TYPE_CHECKING:
    from ...generators.family import Catalog


def assemble_v1() -> LoadedToolset:
    """The default toolset."""

    def catalog() -> "Catalog":
        from ...generators import v1

        return v1.V1

    return LoadedToolset(V1, catalog)


def assemble_extended() -> LoadedToolset:
    """The extended toolset, whose registry and prompts are frozen files."""
    content = Path(extended_tools.__file__).read_bytes()
    registry = Registry(content, extended_tools.execute_tool_call, unsteady={})
    prompts = {"full": packaged_prompt("extended"), "compact": packaged_prompt("extended-compact")}
    return _assemble(import_installed("extended"), registry, prompts)


@cache
def assemble_declared(imported: Imported) -> LoadedToolset:
    """A user's toolset, whose registry and prompts are written from its declaration."""
    declaration = imported.declaration
    if not declaration.tools:
        raise InputError(
            f"toolset {declaration.name} has no tool: put a function under @toolset.tool"
        )
    check_finished(declaration)
    base = V1.registry if declaration.extends_v1 else b""
    registry = assemble_registry(declaration.name, base, declaration.tools, declaration.packages)
    return _assemble(imported, registry, prompts_of(declaration))


def _assemble(
    imported: Imported, registry: Registry, prompts: Mapping[str, Prompt]
) -> LoadedToolset:
    declaration = imported.declaration
    contract = contract_of(declaration, registry, prompts)

    @cache
    def catalog() -> "Catalog":
        from ...generators.declared.catalog import catalog_of

        return catalog_of(declaration, contract.reasons, contract.execute)

    doubts = {tool.name: registry.unsteady.get(tool.name, "") for tool in declaration.tools}
    return LoadedToolset(
        contract, catalog, sources=imported.sources, doubts=doubts, packages=declaration.packages
    )
