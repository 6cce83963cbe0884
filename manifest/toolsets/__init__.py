"""Finding a toolset: its contract, and the families that generate rows for it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...source.canonical import canonical_json
from ...source.errors import CheckError, InputError
from ...validators.contract import Contract
from .importing import Imported, import_installed, import_path, installed_names

if TYPE_CHECKING:
    from ...generators.family import Catalog
    from ...generators.plan import ShardPlan
    from ...prompt.selector import Prompt
    from ...source.registry import Registry
    from ...source.trajectory import Trajectory

BUILT_IN = ("v1", "extended")


@dataclass(frozen=True)
class LoadedToolset:
    contract: Contract
    #: Loads the generating half, which verifying and checking never need.
    catalog: Callable[[], "Catalog"]
    #: The toolset's own source files, by name, where they are not tooldefer's. A release ships and pins them.
    sources: Mapping[str, bytes]
    #: Each declared tool, with what its code uses that can differ from one run to the next, or "".
    doubts: Mapping[str, str] = field(default_factory=dict)

    def make_shard(self, plan: "ShardPlan") -> list["Trajectory"]:
        from ...generators.shard import Tools, make_shard

        roles = {operation.family: operation.roles for operation in self.contract.operations}
        rows = make_shard(self.catalog(), Tools(self.contract.execute, roles), plan)
        for row in rows if self.doubts else ():
            if row.call.name in self.doubts and (
                doubt := self.doubts[row.call.name] or self._differs(row)
            ):
                raise CheckError(
                    f"family {row.family}: tool {row.call.name} is not deterministic: {doubt}"
                    f"\n    claim: {row.claim!r}\n    call: {canonical_json(row.call)}"
                )
        return rows

    def _differs(self, row: "Trajectory") -> str:
        first, again = (
            canonical_json(row.result),
            canonical_json(self.contract.execute(row.call.as_dict())),
        )
        return "" if first == again else f"it gave {first}, and then {again}"


def _v1_catalog() -> "Catalog":
    from ...generators.v1 import V1

    return V1


def load_toolset(name: str = "v1") -> LoadedToolset:
    """A toolset by its name or path. A built-in or installed one comes before a folder of the same name."""
    if name in BUILT_IN or (re.fullmatch(r"[\w-]+", name) and name in installed_names()):
        return _named(name)
    path = Path(name).expanduser()
    if not name or not path.exists():
        known = ", ".join((*BUILT_IN, *installed_names()))
        raise InputError(
            f"no toolset is called {name!r}, and there is no such path; give a path or one of: {known}"
        )
    toolset = _assemble(import_path(path))
    if toolset.contract.name in BUILT_IN:
        raise InputError(
            f"{name}: the name {toolset.contract.name} is taken, so give this toolset another"
        )
    return toolset


def toolset_for(registry_sha256: str, named: str | None = None) -> LoadedToolset:
    """The installed toolset whose registry has this hash, or the one that the user names."""
    for toolset in [load_toolset(named)] if named else _installed():
        if toolset.contract.registry_sha256 == registry_sha256:
            return toolset
    cause = (
        f"; that of {named} differs, so name the toolset whose tools are unchanged" if named else ""
    )
    raise InputError(
        f"no installed registry has the hash {registry_sha256}{cause or '; name its toolset'} with --toolset"
    )


def _installed() -> Iterator[LoadedToolset]:
    yield from map(_named, BUILT_IN)
    for name in installed_names():
        # Another package's broken toolset must not hide this one.
        with suppress(InputError):
            yield _named(name)


@cache
def _named(name: str) -> LoadedToolset:
    from ...validators.v1 import V1

    if name == "v1":
        return LoadedToolset(V1, _v1_catalog, {})
    if name == "extended":
        return _extended()
    toolset = _assemble(import_installed(name))
    if toolset.contract.name != name:
        raise InputError(
            f"the entry point {name} must have its toolset's name, which is {toolset.contract.name}"
        )
    return toolset


@cache
def _assemble(imported: Imported) -> LoadedToolset:
    from ...source.registry import assemble_registry
    from ...validators.declared import prompts_of
    from ...validators.v1 import V1

    declared = imported.declared
    if not declared.tools:
        raise InputError(f"toolset {declared.name} has no tool: put a function under @toolset.tool")
    registry = assemble_registry(
        declared.name, V1.registry if declared.extends_v1 else b"", declared.tools
    )
    return _toolset(imported, registry, prompts_of(declared))


def _extended() -> LoadedToolset:
    from ...prompt.selector import packaged_prompt
    from ...source import extended_tools
    from ...source.registry import Registry

    registry = Registry(
        Path(extended_tools.__file__).read_bytes(), extended_tools.execute_tool_call, {}
    )
    prompts = {"full": packaged_prompt("extended"), "compact": packaged_prompt("extended-compact")}
    return _toolset(import_installed("extended"), registry, prompts)


def _toolset(
    imported: Imported, registry: "Registry", prompts: Mapping[str, "Prompt"]
) -> LoadedToolset:
    from ...validators.declared import contract_of

    declared = imported.declared
    contract = contract_of(declared, registry, prompts)

    @cache
    def catalog() -> "Catalog":
        from ...generators.declared.catalog import catalog_of

        return catalog_of(declared, contract.reasons, contract.execute)

    doubts = {tool.name: registry.unsteady.get(tool.name, "") for tool in declared.tools}
    return LoadedToolset(contract, catalog, imported.sources, doubts)
