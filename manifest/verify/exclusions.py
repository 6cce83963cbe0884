"""What a stored release says that it left out, against its rows."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ...source.errors import CheckError, InputError
from ...source.trajectory import Split
from ...validators.sets.digests import SplitDigests
from ..record import AVOIDED, MANIFEST, REVIEW, Manifest
from ..review.decisions import Decision, parse_decisions
from ..review.record import find_forged_review, is_complete
from ..sources import hashes_digest
from ..stored import pinned_bytes
from .shards import Shard


def shipped_decisions(folder: Path, manifest: Manifest) -> list[Decision]:
    """The decisions of a release's review, if it has one."""
    if REVIEW not in manifest.files:
        return []
    try:
        return parse_decisions(pinned_bytes(folder, REVIEW, manifest.files[REVIEW]), REVIEW)
    except InputError as error:
        raise CheckError(str(error)) from None


def shipped_avoided(folder: Path, manifest: Manifest) -> frozenset[str]:
    """The ids of the rows that a release and its ancestors left out for repeating a case."""
    if AVOIDED not in manifest.files:
        return frozenset()
    content = pinned_bytes(folder, AVOIDED, manifest.files[AVOIDED])
    return frozenset(content.decode(errors="replace").split())


def locate_rows(shards: Sequence[Shard], ids: Collection[str]) -> dict[str, Split]:
    """The split of each of these rows that the shards have."""
    split_of: dict[str, Split] = {}
    for shard in shards if ids else ():
        for id in SplitDigests([(shard.path, shard.digests)]).ids():
            if id in ids:
                split_of[id] = shard.split
    return split_of


def find_unfounded_exclusions(manifest: Manifest) -> Iterator[str]:
    """Statements on a review or on avoided cases that the rest of the manifest belies."""
    has_review = manifest.review is not None
    if manifest.human_review_complete and not has_review:
        yield f"{MANIFEST}: human_review_complete is true, but the release holds no review"
    elif manifest.human_review_complete != is_complete(manifest):
        yield f"{MANIFEST}: human_review_complete is not what the review gives"
    if has_review != (REVIEW in manifest.files) or has_review != bool(manifest.recipe.review):
        yield f"{MANIFEST}: its review, its recipe's and {REVIEW} do not go together"

    hashes = manifest.avoid.files if manifest.avoid else []
    has_avoided = AVOIDED in manifest.files
    if hashes_digest(hashes) != manifest.recipe.pins.avoid_sha256 or has_avoided != bool(
        manifest.avoid
    ):
        yield f"{MANIFEST}: avoid, the recipe's avoid_sha256 and {AVOIDED} do not go together"


def find_kept_exclusions(
    folder: Path, manifest: Manifest, shards: Sequence[Shard]
) -> Iterator[str]:
    """Work the review out again, and look for rows that should have been left out."""
    if manifest.review:
        decisions = shipped_decisions(folder, manifest)
        ids = {decision.id for decision in decisions}
        ids.update(manifest.review.left_out, manifest.review.replaced.values())
        yield from find_forged_review(manifest, decisions, locate_rows(shards, ids))
    if manifest.avoid:
        avoided = shipped_avoided(folder, manifest)
        if len(avoided) != manifest.avoid.rows:
            yield f"{MANIFEST}: avoid.rows is not the number of ids in {AVOIDED}"
        for id in locate_rows(shards, avoided):
            yield f"{AVOIDED}: names {id}, but the release has that row"
