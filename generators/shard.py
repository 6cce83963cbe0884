"""The one pure function that makes rows: a shard's plan in, its trajectories out."""

from collections.abc import Callable, Container, Iterator, Mapping
from hashlib import blake2b
from random import Random
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..source.errors import CheckError
from ..source.operands import operand_key
from ..source.roles import Role
from ..source.trajectory import Call, Origin, Result, Trajectory, deferral, group_id, row_id
from .family import ANY_TOPIC, Catalog, Draft, Draw, Family, Need, Scene, SceneKind, Setting, Unfit
from .opposing import misuse, opposed, slips
from .pairing import shared_topics
from .plan import ShardPlan
from .splits import may_use_grounding, may_use_operands

SCENE_TRIES = 400
TOPIC_TRIES = 12


class Tools(NamedTuple):
    """What generation needs of a contract."""

    execute: Callable[[object], dict[str, Any]]
    #: By tool family.
    roles: Mapping[str, Mapping[str, Role]]


class Twins(NamedTuple):
    """A planned pair of rows: a call and a deferral, each true or false."""

    tool: Family
    tool_truth: bool
    reason: Family
    reason_truth: bool


def make_shard(catalog: Catalog, tools: Tools, plan: ShardPlan) -> list[Trajectory]:
    """The rows of a plan, group by group. Raises CheckError if a family cannot fill its quota."""
    groups: list[list[Trajectory]] = []
    taken: set[str] = set()
    for number, (kind, pairs) in enumerate(_plan_groups(catalog, plan)):
        setting = Setting(
            rng=stream(plan, number),
            split=plan.split,
            needs=_needs_of(pairs),
            domains=plan.mix.domains,
            difficulty=plan.mix.difficulty,
        )
        groups += _make_groups(kind, pairs, tools, setting, taken)

    rng = stream(plan, "given")
    for group in plan.given:
        groups.insert(rng.randint(0, len(groups)), group)
    return opposed([row for group in groups for row in group], stream(plan, "rejected"))


def stream(plan: ShardPlan, group: int | str) -> Random:
    """The randomness of one group, or of one named step, of a shard."""
    key = f"{plan.seed}/{plan.split}/{plan.index}/{group}"
    digest = blake2b(key.encode(), digest_size=16).digest()
    return Random(int.from_bytes(digest))


def draw_truths(catalog: Catalog, plan: ShardPlan, rng: Random) -> dict[str, Iterator[bool]]:
    """Each family's labels, in the order in which its rows take them."""
    truths: dict[str, Iterator[bool]] = {}
    for family in catalog.families:
        rows = sum(count for tool, reason, count in plan.pairs if family.name in (tool, reason))
        supported = plan.supported.get(family.name, 0)
        labels = [True] * supported + [False] * (rows - supported)
        rng.shuffle(labels)
        truths[family.name] = iter(labels)
    return truths


def _plan_groups(catalog: Catalog, plan: ShardPlan) -> list[tuple[SceneKind, list[Twins]]]:
    """Give each pair its labels and a kind of scene, and gather pairs of one kind into groups."""
    rng = stream(plan, "groups")
    families = {family.name: family for family in catalog.families}
    truths = draw_truths(catalog, plan, rng)
    by_scene: list[list[Twins]] = [[] for _ in catalog.scenes]
    for tool_name, reason_name, count in plan.pairs:
        tool, reason = families[tool_name], families[reason_name]
        weights = [
            sum(scene.topics[topic] for topic in shared_topics(tool, reason, scene))
            for scene in catalog.scenes
        ]
        for pairs in rng.choices(by_scene, weights, k=count):
            pairs.append(Twins(tool, next(truths[tool_name]), reason, next(truths[reason_name])))

    size = plan.mix.group_rows // 2
    groups: list[tuple[SceneKind, list[Twins]]] = []
    for scene, pairs in zip(catalog.scenes, by_scene, strict=True):
        rng.shuffle(pairs)
        for start in range(0, len(pairs), size):
            groups.append((scene, pairs[start : start + size]))
    rng.shuffle(groups)
    return groups


def _needs_of(pairs: list[Twins]) -> frozenset[Need]:
    needs: set[Need] = set()
    for pair in pairs:
        needs.update(pair.tool.needs, pair.reason.needs)
    return frozenset(needs)


def _make_groups(
    kind: SceneKind, pairs: list[Twins], tools: Tools, setting: Setting, taken: set[str]
) -> list[list[Trajectory]]:
    """Draw scenes until one carries all the pairs; if none does, each half gets its own.

    The ids of the rows are added to `taken`.
    """
    pair = pairs[0]
    for _ in range(SCENE_TRIES):
        try:
            scene = kind.make(setting)
            if not may_use_grounding(scene.grounding, setting.split):
                continue
            group = Group(
                kind=kind, scene=scene, id=group_id(scene.grounding), setting=setting, tools=tools
            )
            rows: dict[str, Trajectory] = {}
            for pair in pairs:
                rows |= group.make_twins(pair, taken, siblings=rows)
        except Unfit:
            continue
        taken.update(rows)
        return [list(rows.values())]

    if half := len(pairs) // 2:
        first = _make_groups(kind, pairs[:half], tools, setting, taken)
        return first + _make_groups(kind, pairs[half:], tools, setting, taken)
    raise CheckError(
        f"family {pair.tool.name}, beside {pair.reason.name}, is too narrow to fill its quota "
        f"without repeats: {SCENE_TRIES} {kind.name} scenes gave no new {setting.split} row. "
        f"Widen its facts or wordings, or ask for fewer{_example(kind, pair, setting)}"
    )


def _example(kind: SceneKind, pair: Twins, setting: Setting) -> str:
    """One of the rows that a narrow family does make, for its author to see."""
    topic_kind = shared_topics(pair.tool, pair.reason, kind)[0]
    make = pair.tool.claims[topic_kind]
    for _ in range(SCENE_TRIES):
        try:
            scene = kind.make(replace(setting, split="train"))
            topic = scene.topic(topic_kind, setting.rng)
            draft = make(topic, Draw(setting.rng, "train", truth=True))
        except Unfit:
            continue
        return f"\n    grounding: {scene.grounding[:600]!r}\n    claim: {draft.claim[:300]!r}"
    return ""


class Group(Struct, kw_only=True):
    """One grounding, with all that the rows on it share."""

    kind: SceneKind
    scene: Scene
    id: str
    setting: Setting
    tools: Tools

    def make_twins(
        self, pair: Twins, taken: Container[str], siblings: Container[str] = ()
    ) -> dict[str, Trajectory]:
        """A call and its deferred twin, by id. Neither id is among `taken` or `siblings`.

        Their rejected replies are those that `opposed` chooses from. Raises Unfit if this scene
        does not carry them.
        """
        topics = shared_topics(pair.tool, pair.reason, self.kind)
        # A held-out split owns few sets of operands, so it needs more draws to find one.
        tries = TOPIC_TRIES if self.setting.split == "train" else 4 * TOPIC_TRIES
        for _ in range(tries):
            try:
                called, call, deferred = self._draft(pair, self._choose_topic(topics))
            except Unfit:
                continue
            called_id = row_id(self.id, called.claim)
            deferred_id = row_id(self.id, deferred.claim)
            if called_id == deferred_id or called_id in taken or deferred_id in taken:
                continue
            if called_id in siblings or deferred_id in siblings:
                continue

            target = deferral(pair.reason.name)
            result = self._execute(pair.tool, called, call)
            called_row = self._row(
                called_id,
                called,
                family=pair.tool,
                truth=pair.tool_truth,
                call=call,
                result=result,
                rejected=self._slipped(pair.tool, called, result) or target,
            )
            deferred_row = self._row(
                deferred_id,
                deferred,
                family=pair.reason,
                truth=pair.reason_truth,
                call=target,
                result=None,
                rejected=misuse(called, deferred),
            )
            return {called_id: called_row, deferred_id: deferred_row}
        raise Unfit

    def _choose_topic(self, topics: list[type]) -> type:
        if len(topics) == 1:
            return topics[0]
        weights = [self.kind.topics[topic] for topic in topics]
        return self.setting.rng.choices(topics, weights)[0]

    def _draft(self, pair: Twins, topic_kind: type) -> tuple[Draft, Call, Draft]:
        """The tool family's claim, its call, and the reason's claim, on one topic."""
        rng, split = self.setting.rng, self.setting.split
        tool, tool_truth, reason, reason_truth = pair
        topic = self.scene.topic(topic_kind, rng)

        called = tool.claims[topic_kind](topic, Draw(rng, split, tool_truth))
        if called.call is None:
            raise CheckError(
                f"family {tool.name} is a tool family, but made no call for: {called.claim}"
            )
        operands = operand_key(called.call.arguments, self.tools.roles[tool.name])
        if not may_use_operands(operands, split):
            raise Unfit

        make_twin = reason.claims.get(topic_kind) or reason.claims[ANY_TOPIC]
        return called, called.call, make_twin(topic, Draw(rng, split, reason_truth, called.form))

    def _execute(self, family: Family, called: Draft, call: Call) -> Result:
        result = self.tools.execute(call.as_dict())
        if result["status"] != "ok":
            raise CheckError(
                f"family {family.name} made a call that fails: {result['message']}"
                f"\n  {called.claim}\n  {call}"
            )
        return Result(**result)

    def _slipped(self, family: Family, called: Draft, result: Result) -> Call | None:
        """The call with a slip in it that gives another result, if there is one."""
        roles = self.tools.roles[family.name]
        for slip in slips(called, self.scene.grounding, roles, self.setting.rng):
            found = self.tools.execute(slip.as_dict())
            if found["status"] == "ok" and Result(**found) != result:
                return slip
        return None

    def _row(
        self,
        id: str,
        draft: Draft,
        *,
        family: Family,
        truth: bool,
        call: Call,
        result: Result | None,
        rejected: Call,
    ) -> Trajectory:
        scene = self.scene
        origin = Origin(
            generator=self.kind.name,
            wording=draft.wording,
            domain=scene.domain,
            rendering=scene.rendering,
            relation=draft.relation,
            unseen=("wording", *scene.unseen) if draft.unseen_wording else scene.unseen,
        )
        return Trajectory(
            id=id,
            split=self.setting.split,
            group=self.id,
            family=family.name,
            route=family.route,
            grounding=scene.grounding,
            claim=draft.claim,
            call=call,
            result=result,
            label="1" if truth else "0",
            rejected=rejected,
            evidence=draft.evidence,
            origin=origin,
        )
