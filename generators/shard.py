"""The one pure function that makes rows: a shard's plan in, its trajectories out."""

from collections.abc import Callable, Iterator, Mapping
from hashlib import blake2b
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from ..source.errors import CheckError
from ..source.operands import operand_key
from ..source.roles import Role
from ..source.trajectory import Call, Origin, Result, Split, Trajectory, deferral, group_id, row_id
from .family import Catalog, Draft, Draw, Family, Scene, SceneKind, Setting, Unfit
from .pairing import shared_topics
from .plan import ShardPlan

SCENE_TRIES = 400
TOPIC_TRIES = 12
# Short texts and small sets of operands recur by chance, so each belongs to one split, by its hash. That keeps the
# splits apart without generation reading any of them. Frozen audits rely on this rule: it must never change.
_OWNERS: tuple[Split, ...] = (
    "audit",
    "validation",
    "train",
    "train",
    "train",
    "train",
    "train",
    "train",
)
_FEW_DIGITS = 16
_SHORT_TEXT = 200


class Tools(NamedTuple):
    """What generation needs of a contract."""

    execute: Callable[[object], dict[str, Any]]
    #: By tool family.
    roles: Mapping[str, Mapping[str, Role]]


class Twins(NamedTuple):
    tool: Family
    tool_truth: bool
    reason: Family
    reason_truth: bool


def make_shard(catalog: Catalog, tools: Tools, plan: ShardPlan) -> list[Trajectory]:
    groups: list[list[Trajectory]] = []
    taken: set[str] = set()
    for number, (kind, pairs) in enumerate(_groups(catalog, plan)):
        groups.append(_make_group(kind, pairs, tools, plan, stream(plan, number), taken))
        taken.update(row.id for row in groups[-1])
    rng = stream(plan, "given")
    for group in plan.given:
        groups.insert(rng.randint(0, len(groups)), group)
    return [row for group in groups for row in group]


def stream(plan: ShardPlan, group: int | str) -> Random:
    key = f"{plan.seed}/{plan.split}/{plan.index}/{group}"
    return Random(int.from_bytes(blake2b(key.encode(), digest_size=16).digest()))


def draw_truths(catalog: Catalog, plan: ShardPlan, rng: Random) -> dict[str, Iterator[bool]]:
    """Each family's labels, in the order in which its rows take them."""
    truths: dict[str, Iterator[bool]] = {}
    for name in (family.name for family in catalog.families):
        rows, supported = (
            sum(count for *pair, count in plan.pairs if name in pair),
            plan.supported.get(name, 0),
        )
        labels = [True] * supported + [False] * (rows - supported)
        rng.shuffle(labels)
        truths[name] = iter(labels)
    return truths


def _groups(catalog: Catalog, plan: ShardPlan) -> list[tuple[SceneKind, list[Twins]]]:
    """Give each pair its labels and a kind of scene, and gather pairs of one kind into groups."""
    rng = stream(plan, "groups")
    families = {family.name: family for family in catalog.families}
    truths = draw_truths(catalog, plan, rng)
    by_scene: list[list[Twins]] = [[] for _ in catalog.scenes]
    for tool_name, reason_name, count in plan.pairs:
        tool, reason = families[tool_name], families[reason_name]
        weights = [
            sum(scene.topics[kind] for kind in shared_topics(tool, reason, scene))
            for scene in catalog.scenes
        ]
        for pairs in rng.choices(by_scene, weights, k=count):
            pairs.append(Twins(tool, next(truths[tool_name]), reason, next(truths[reason_name])))

    size = plan.mix.group_rows // 2
    groups: list[tuple[SceneKind, list[Twins]]] = []
    for scene, pairs in zip(catalog.scenes, by_scene, strict=True):
        rng.shuffle(pairs)
        groups += [(scene, pairs[start : start + size]) for start in range(0, len(pairs), size)]
    rng.shuffle(groups)
    return groups


def _make_group(
    kind: SceneKind, pairs: list[Twins], tools: Tools, plan: ShardPlan, rng: Random, taken: set[str]
) -> list[Trajectory]:
    names = frozenset(family.name for pair in pairs for family in (pair.tool, pair.reason))
    setting = Setting(rng, plan.split, names, plan.mix.domains, plan.mix.difficulty)
    stuck = pairs[0]
    for _ in range(SCENE_TRIES):
        try:
            scene = kind.make(setting)
            if len(scene.grounding) < _SHORT_TEXT and owner(scene.grounding) != plan.split:
                continue
            group = group_id(scene.grounding)
            rows: dict[str, Trajectory] = {}
            for stuck in pairs:
                rows |= make_twins(kind, scene, group, stuck, tools, setting, taken, rows)
            return list(rows.values())
        except Unfit:
            continue
    raise CheckError(
        f"family {stuck.tool.name}, beside {stuck.reason.name}, is too narrow to fill its quota without repeats: "
        f"{SCENE_TRIES} {kind.name} scenes gave no new {plan.split} row. Widen its facts or wordings, or ask for fewer"
        + _example(kind, stuck, setting)
    )


def _example(kind: SceneKind, pair: Twins, setting: Setting) -> str:
    """One of the rows that a narrow family does make, for its author to see."""
    rng, topic = setting.rng, shared_topics(pair.tool, pair.reason, kind)[0]
    for _ in range(SCENE_TRIES):
        try:
            scene = kind.make(
                Setting(rng, "train", setting.families, setting.domains, setting.difficulty)
            )
            claim = pair.tool.claims[topic](scene.topic(topic, rng), Draw(rng, "train", True)).claim
            return f"\n    grounding: {scene.grounding[:600]!r}\n    claim: {claim[:300]!r}"
        except Unfit:
            continue
    return ""


def make_twins(
    kind: SceneKind,
    scene: Scene,
    group: str,
    pair: Twins,
    tools: Tools,
    setting: Setting,
    taken: set[str],
    siblings: Mapping[str, Trajectory],
) -> dict[str, Trajectory]:
    rng, split = setting.rng, setting.split
    tool, tool_truth, reason, reason_truth = pair
    topics = shared_topics(tool, reason, kind)
    # A held-out split owns few sets of operands, so it needs more draws to find one.
    for _ in range(TOPIC_TRIES if split == "train" else 4 * TOPIC_TRIES):
        topic_kind = (
            rng.choices(topics, [kind.topics[t] for t in topics])[0]
            if len(topics) > 1
            else topics[0]
        )
        try:
            topic = scene.topic(topic_kind, rng)
            called = tool.claims[topic_kind](topic, Draw(rng, split, tool_truth))
            call = called.call
            if call is None:
                raise CheckError(
                    f"family {tool.name} is a tool family, but made no call for: {called.claim}"
                )
            if not _may_use(operand_key(call.arguments, tools.roles[tool.name]), split):
                continue
            deferred = (reason.claims.get(topic_kind) or reason.claims[object])(
                topic, Draw(rng, split, reason_truth)
            )
        except Unfit:
            continue
        ids = row_id(group, called.claim), row_id(group, deferred.claim)
        if (
            ids[0] == ids[1]
            or not taken.isdisjoint(ids)
            or ids[0] in siblings
            or ids[1] in siblings
        ):
            continue
        result = tools.execute(call.as_dict())
        if result["status"] != "ok":
            raise CheckError(
                f"family {tool.name} made a call that fails: {result['message']}\n  {called.claim}\n  {call}"
            )
        target = deferral(reason.name)
        slipped = (
            Call(call.name, call.arguments | called.slip)
            if called.slip and rng.random() < 0.75
            else target
        )
        return {
            ids[0]: _row(
                ids[0],
                group,
                scene,
                kind,
                split,
                tool,
                tool_truth,
                called,
                call,
                Result(**result),
                slipped,
            ),
            ids[1]: _row(
                ids[1],
                group,
                scene,
                kind,
                split,
                reason,
                reason_truth,
                deferred,
                target,
                None,
                _misuse(call, deferred),
            ),
        }
    raise Unfit


def _row(
    id: str,
    group: str,
    scene: Scene,
    kind: SceneKind,
    split: Split,
    family: Family,
    truth: bool,
    draft: Draft,
    call: Call,
    result: Result | None,
    rejected: Call,
) -> Trajectory:
    unseen = ("wording", *scene.unseen) if draft.unseen_wording else scene.unseen
    origin = Origin(kind.name, draft.wording, scene.domain, scene.rendering, draft.relation, unseen)
    label = "1" if truth else "0"
    return Trajectory(
        *(id, split, group, family.name, family.route, scene.grounding, draft.claim),
        *(call, result, label, rejected, draft.evidence, origin),
    )


def _misuse(twin: Call, deferred: Draft) -> Call:
    """The mistake that a deferred claim invites: its twin's call, with its own number as the claimed one."""
    if not deferred.claimed or "claimed" not in twin.arguments:
        return twin
    arguments = twin.arguments | {"claimed": deferred.claimed}
    if "decimal_places" in arguments:
        arguments["decimal_places"] = len(deferred.claimed.partition(".")[2])
    return Call(twin.name, arguments)


def owner(text: str) -> Split:
    return _OWNERS[crc32(text.encode()) % len(_OWNERS)]


def _may_use(operands: str, split: Split) -> bool:
    if not operands or owner(operands) == split:
        return True
    return len(operands) - sum(map(operands.count, "0. -")) >= _FEW_DIGITS
