"""Which tool rows stand beside which deferred twins."""

from collections.abc import Mapping

from .family import ANY_TOPIC, Catalog, Family, SceneKind


def shared_topics(tool: Family, reason: Family, scene: SceneKind) -> list[type]:
    """The kinds of topic in this kind of scene on which both families can make a claim."""
    if scene.lacks and not scene.lacks.isdisjoint(tool.needs | reason.needs):
        return []
    on_notes = scene.has_notes and ANY_TOPIC in reason.claims
    return [
        topic
        for topic in scene.topics
        if topic in tool.claims and (on_notes or topic in reason.claims)
    ]


def twins_of(catalog: Catalog, name: str) -> list[str]:
    """The families of the other route that can stand beside this one."""
    family = next(family for family in catalog.families if family.name == name)
    twins: list[str] = []
    for other in catalog.families:
        if other.route == family.route:
            continue
        tool, reason = (family, other) if family.route == "tool" else (other, family)
        if any(shared_topics(tool, reason, scene) for scene in catalog.scenes):
            twins.append(other.name)
    return twins


def pair_up(
    catalog: Catalog, tools: Mapping[str, int], reasons: Mapping[str, int]
) -> dict[tuple[str, str], int] | None:
    """How many pairs of each (tool family, reason) use up both sets of quotas; None if none do."""
    twins = {
        reason: [tool for tool in twins_of(catalog, reason) if tool in tools] for reason in reasons
    }
    matching = _Matching(twins, tools)
    # Reasons with few twins choose first.
    for reason in sorted(reasons, key=lambda reason: len(twins[reason])):
        wanted = reasons[reason] - matching.spread(reason, reasons[reason])
        while wanted:
            moved = matching.make_room(reason, wanted, visited=set())
            if not moved:
                return None
            wanted -= moved
    return matching.pairs


class _Matching:
    """The pairs so far, and the rows that each tool family has left."""

    def __init__(self, twins: Mapping[str, list[str]], tools: Mapping[str, int]) -> None:
        self.twins = twins
        self.pairs = {(tool, reason): 0 for reason in twins for tool in twins[reason]}
        self.spare = dict(tools)

    def spread(self, reason: str, wanted: int) -> int:
        """Pair a reason with its twins in proportion to what each has left. Returns how many."""
        left = wanted
        room = sum(self.spare[tool] for tool in self.twins[reason])
        for tool in self.twins[reason]:
            if not room:
                break
            spare = self.spare[tool]
            rounded_share = (2 * left * spare + room) // (2 * room)
            taken = min(spare, rounded_share)
            self.pairs[tool, reason] += taken
            self.spare[tool] -= taken
            room -= spare
            left -= taken
        return wanted - left

    def make_room(self, reason: str, wanted: int, visited: set[str]) -> int:
        """Pair up to `wanted` more rows, moving other reasons to other twins. Returns how many."""
        for tool in self.twins[reason]:
            if tool in visited:
                continue
            visited.add(tool)
            moved = min(wanted, self.spare[tool])
            self.spare[tool] -= moved
            for other in self.twins:
                held = self.pairs.get((tool, other), 0)
                if held and not moved:
                    moved = self.make_room(other, min(wanted, held), visited)
                    self.pairs[tool, other] -= moved
            if moved:
                self.pairs[tool, reason] += moved
                return moved
        return 0
