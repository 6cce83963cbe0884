"""Which tool rows stand beside which deferred twins."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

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


class Pairing(NamedTuple):
    """As many pairs as two sets of quotas allow."""

    #: By (tool family, reason).
    pairs: dict[tuple[str, str], int]
    #: Whether they use up both sets.
    is_whole: bool
    #: The reasons that cannot have one more row, however the others are paired.
    crowded: list[str]


def pair_up(
    twins: Mapping[str, Sequence[str]],
    tools: Mapping[str, int],
    reasons: Mapping[str, int],
    unlike: Mapping[str, Container[str]],
) -> Pairing:
    """Pair the rows of tool families with those of reasons.

    `twins` lists each reason's, and `unlike` those of them that it takes only as a last resort.
    """
    usable: dict[str, list[str]] = {}
    for reason in reasons:
        usable[reason] = [tool for tool in twins[reason] if tool in tools]
        usable[reason].sort(key=lambda tool, last=unlike[reason]: tool in last)
    matching = _Matching(usable, tools)
    # Reasons with few twins choose first.
    for reason in sorted(reasons, key=lambda reason: len(usable[reason])):
        alike = [tool for tool in usable[reason] if tool not in unlike[reason]]
        wanted = reasons[reason] - matching.spread(reason, reasons[reason], alike)
        while wanted and (moved := matching.make_room(reason, wanted, visited=set())):
            wanted -= moved
    is_whole = not any(matching.spare.values())
    return Pairing(matching.pairs, is_whole=is_whole, crowded=matching.crowded())


class _Matching:
    """The pairs so far, and the rows that each tool family has left."""

    def __init__(self, twins: Mapping[str, Sequence[str]], tools: Mapping[str, int]) -> None:
        self.twins = twins
        self.pairs = {(tool, reason): 0 for reason in twins for tool in twins[reason]}
        self.spare = dict(tools)

    def spread(self, reason: str, wanted: int, tools: Sequence[str]) -> int:
        """Pair a reason with these twins in proportion to what each has left. Returns how many."""
        left = wanted
        room = sum(self.spare[tool] for tool in tools)
        for tool in tools:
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

    def crowded(self) -> list[str]:
        """The reasons for which `make_room` would find none."""
        roomy = {tool for tool, rows in self.spare.items() if rows}
        crowded = list(self.twins)
        while freed := [reason for reason in crowded if roomy.intersection(self.twins[reason])]:
            crowded = [reason for reason in crowded if reason not in freed]
            # Such a reason can move a row, and so make room beside the tool that it leaves.
            for reason in freed:
                roomy.update(tool for tool in self.twins[reason] if self.pairs[tool, reason])
        return crowded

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
