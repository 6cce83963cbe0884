"""Which tool rows stand beside which deferred twins."""

from collections.abc import Mapping

from .family import Catalog, Family, SceneKind


def shared_topics(tool: Family, reason: Family, scene: SceneKind) -> list[type]:
    """The kinds of topic in this kind of scene on which both families can make a claim."""
    if tool.name in scene.without or reason.name in scene.without:
        return []
    return [
        kind
        for kind in scene.topics
        if kind in tool.claims and (kind in reason.claims or object in reason.claims)
    ]


def twins_of(catalog: Catalog, name: str) -> list[str]:
    """The families of the other route that can stand beside this one."""
    family = next(f for f in catalog.families if f.name == name)
    return [
        other.name
        for other in catalog.families
        if other.route != family.route
        and any(
            shared_topics(*((family, other) if family.route == "tool" else (other, family)), scene)
            for scene in catalog.scenes
        )
    ]


def pair_up(
    catalog: Catalog, tools: Mapping[str, int], reasons: Mapping[str, int]
) -> dict[tuple[str, str], int] | None:
    """How many pairs of each (tool family, reason) use up both sets of quotas; None if no choice does."""
    twins = {
        reason: [tool for tool in twins_of(catalog, reason) if tool in tools] for reason in reasons
    }
    pairs = {(tool, reason): 0 for reason in reasons for tool in twins[reason]}
    spare = dict(tools)
    # Reasons with few twins choose first, and spread over them in proportion to what each has left.
    for reason in sorted(reasons, key=lambda reason: len(twins[reason])):
        wanted = reasons[reason]
        room = sum(spare[tool] for tool in twins[reason])
        for tool in twins[reason]:
            taken = min(spare[tool], (2 * wanted * spare[tool] + room) // (2 * room)) if room else 0
            room -= spare[tool]
            pairs[tool, reason] += taken
            spare[tool] -= taken
            wanted -= taken
        while wanted:
            moved = _make_room(reason, wanted, twins, pairs, spare, set())
            if not moved:
                return None
            wanted -= moved
    return pairs


def _make_room(
    reason: str,
    wanted: int,
    twins: Mapping[str, list[str]],
    pairs: dict[tuple[str, str], int],
    spare: dict[str, int],
    visited: set[str],
) -> int:
    """Pair up to `wanted` more rows of a reason, moving other reasons to other twins. Returns how many."""
    for tool in twins[reason]:
        if tool in visited:
            continue
        visited.add(tool)
        moved = min(wanted, spare[tool])
        spare[tool] -= moved
        for other in twins:
            if not moved and pairs.get((tool, other)):
                moved = _make_room(
                    other, min(wanted, pairs[tool, other]), twins, pairs, spare, visited
                )
                pairs[tool, other] -= moved
        if moved:
            pairs[tool, reason] += moved
            return moved
    return 0
