"""Finding a toolset: its contract, and the families that generate rows for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ..source.errors import InputError
from ..validators.contract import Contract

if TYPE_CHECKING:
    from ..generators.family import Catalog
    from ..generators.plan import ShardPlan
    from ..source.trajectory import Trajectory


@dataclass(frozen=True)
class Toolset:
    contract: Contract
    #: Loads the generating half, which verifying and checking never need.
    catalog: Callable[[], "Catalog"]
    #: The toolset's own source files, by name, where they are not tooldefer's. A release ships and pins them.
    sources: Mapping[str, bytes]

    def make_shard(self, plan: "ShardPlan") -> list["Trajectory"]:
        from ..generators.shard import Tools, make_shard

        roles = {operation.family: operation.roles for operation in self.contract.operations}
        return make_shard(self.catalog(), Tools(self.contract.execute, roles), plan)


def _v1_catalog() -> "Catalog":
    from ..generators.v1 import V1

    return V1


@cache
def load_toolset(name: str = "v1") -> Toolset:
    """A toolset by its name or path."""
    from ..validators.v1 import V1

    if name != "v1":
        raise InputError(f"no toolset is called {name!r}")
    return Toolset(V1, _v1_catalog, {})


def toolset_for(registry_sha256: str, named: str | None = None) -> Toolset:
    """The installed toolset whose registry has this hash, or the one that the user names."""
    toolset = load_toolset(named or "v1")
    if toolset.contract.registry_sha256 != registry_sha256:
        raise InputError(f"no installed registry has the hash {registry_sha256}; name its toolset with --toolset")
    return toolset
