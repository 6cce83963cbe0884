"""A toolset that is ready for use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...source.canonical import canonical_json
from ...source.errors import CheckError
from ...source.trajectory import Trajectory
from ...validators.contract import Contract

if TYPE_CHECKING:
    from ...generators.family import Catalog
    from ...generators.plan import ShardPlan
    from ...generators.shard import Tools


@dataclass(frozen=True)
class LoadedToolset:
    """A toolset's two halves: the contract that checks rows, and the catalog that makes them."""

    contract: Contract
    #: Loads the generating half, which verifying and checking never need.
    catalog: Callable[[], "Catalog"]
    #: The toolset's own source files by name, which a release ships and pins. v1 has none.
    sources: Mapping[str, bytes] = field(default_factory=dict)
    #: Each declared tool, with what its code uses that can differ from one run to the next, or "".
    doubts: Mapping[str, str] = field(default_factory=dict)
    #: The installed version of each third-party package that the toolset names.
    packages: Mapping[str, str] = field(default_factory=dict)

    def tools(self) -> "Tools":
        """What generation needs of the contract."""
        from ...generators.shard import Tools

        roles = {operation.family: operation.roles for operation in self.contract.operations}
        return Tools(self.contract.execute, roles)

    def make_shard(self, plan: "ShardPlan") -> list[Trajectory]:
        """The rows of a plan. Raises CheckError if a declared tool is not deterministic."""
        from ...generators.shard import make_shard

        rows = make_shard(self.catalog(), self.tools(), plan)
        for row in rows:
            if row.call.name in self.doubts:
                self._check_deterministic(row)
        return rows

    def _check_deterministic(self, row: Trajectory) -> None:
        doubt = self.doubts[row.call.name] or self._second_result(row)
        if doubt:
            raise CheckError(
                f"family {row.family}: tool {row.call.name} is not deterministic: {doubt}"
                f"\n    claim: {row.claim!r}\n    call: {canonical_json(row.call)}"
            )

    def _second_result(self, row: Trajectory) -> str:
        """How running the row's call again differs, or "" if it does not."""
        first = canonical_json(row.result)
        again = canonical_json(self.contract.execute(row.call.as_dict()))
        return "" if first == again else f"it gave {first}, and then {again}"
