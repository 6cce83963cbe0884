"""Publishing a release: check it and its destination, move main to it in one step, and tag it."""

from pathlib import Path
from typing import Literal

from huggingface_hub import DatasetCard
from msgspec import Struct
from msgspec.structs import replace
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from ...source.errors import CheckError, InputError
from ...source.terminal import note
from ..record import MANIFEST, read_manifest
from ..verify import verify_release
from . import limits
from .changes import Changes, LocalRelease
from .harm import check_losses, check_privacy
from .landing import land_release
from .remote import Head, Remote
from .session import CreationConflict, bounded_requests
from .tags import check_tag_name, tag_release, tagged_commit
from .upload import Upload

_CREATE_TRIES = 4


class Pushed(Struct, frozen=True):
    """What a push did, or in a dry run would do. Printing it gives the command's summary."""

    #: "unchanged": the tag already held this release. "tagged": only the tag had to be made.
    status: Literal["published", "tagged", "unchanged", "dry_run"]
    repo: str
    tag: str
    #: The commit that the tag names; None in a dry run.
    commit: str | None
    private: bool
    manifest_sha256: str
    files: Changes

    def __str__(self) -> str:
        address = f"hf://datasets/{self.repo}@{self.tag}"
        visibility = "private" if self.private else "public"
        outcome = self._outcome(f"{address} ({visibility})")
        if self.status == "dry_run":
            return "\n".join([*self.files.lines(), outcome])
        check = f"tooldefer verify {address} --expect {self.manifest_sha256}"
        return f"{outcome}\nCommit {self.commit}\nTo check it: {check}"

    def _outcome(self, place: str) -> str:
        match self.status:
            case "published":
                return (
                    f"Published {place}; files: {len(self.files.added)} added, "
                    f"{len(self.files.changed)} changed, {len(self.files.removed)} removed."
                )
            case "tagged":
                return f"Tagged {place}; the files were already there."
            case "unchanged":
                return f"{place} already holds this release. Nothing was changed."
            case "dry_run":
                return f"Would publish {place}. Nothing was changed."


def check_destination(repo: str, tag: str | None = None) -> Remote:
    """Raise InputError for a bad name or a missing token, so that a build need not be wasted."""
    remote = Remote(repo)
    if tag is not None:
        check_tag_name(tag)
    if not remote.token:
        raise InputError(
            "no Hub token: run `hf auth login`, or set HF_TOKEN to a token with write access"
        )
    return remote


def push_release(
    folder: Path,
    repo: str,
    *,
    tag: str | None = None,
    private: bool = False,
    public: bool = False,
    dry_run: bool = False,
    replace_audit: bool = False,
    overwrite: bool = False,
    toolset: str | None = None,
    workers: int | None = 1,
) -> Pushed:
    """Verify the release in `folder`, and publish it as the dataset `repo`.

    The keywords are the flags of `tooldefer push`. The default tag is the release's version. One
    with its publisher's own text stays private unless `public` is given. After a CheckError, main
    holds the old release or the new one, never a part of each.
    """
    if private and public:
        raise InputError("give --private or --public, not both")
    remote = check_destination(repo, tag)
    # Before verifying, which takes minutes at a size that does not fit.
    limits.check_layout([MANIFEST, *read_manifest(folder).files])
    manifest = verify_release(folder, toolset=toolset, workers=workers)
    if manifest.recipe.card.repo not in ("", repo):
        note(f"the card tells its readers to load {manifest.recipe.card.repo}, and not {repo}")
    if manifest.holds_users_text and not (public or private):
        note("the release holds your own tables or claims, so without --public it stays private")
        private = True
    upload = Upload(
        remote=remote,
        release=LocalRelease(folder, manifest),
        tag=tag or manifest.version,
    )
    with bounded_requests():
        return _push(
            upload,
            private=private,
            dry_run=dry_run,
            replace_audit=replace_audit,
            overwrite=overwrite,
        )


def _push(
    upload: Upload, *, private: bool, dry_run: bool, replace_audit: bool, overwrite: bool
) -> Pushed:
    remote, release = upload.remote, upload.release
    head = remote.resolve()
    if head:
        check_privacy(remote, head, private=private)
        if commit := tagged_commit(remote, release, upload.tag):
            nothing = Changes(added=[], changed=[], removed=[])
            plan = _plan(upload, nothing, private=head.private)
            return replace(plan, status="unchanged", commit=commit)

    _check_card(upload)
    if head is None:
        everything = release.changes_to({})
        limits.check_commit(everything.uploads)
        if dry_run:
            return _plan(upload, everything, private=private)
        head = _create_repository(remote, private=private)

    tree = remote.tree(head.commit)
    changes = release.changes_to(tree)
    if changes:
        limits.check_commit(changes.uploads)
        check_losses(remote, head, tree, changes, replace_audit=replace_audit, overwrite=overwrite)
    plan = _plan(upload, changes, private=head.private)
    if dry_run:
        return plan

    commit = head.commit
    if changes:
        commit = land_release(upload, parent=commit, tree=tree, changes=changes)
    commit = tag_release(remote, release, commit, upload.tag)
    return replace(plan, status="published" if changes else "tagged", commit=commit)


def _plan(upload: Upload, changes: Changes, *, private: bool) -> Pushed:
    return Pushed(
        status="dry_run",
        repo=upload.remote.repo,
        tag=upload.tag,
        commit=None,
        private=private,
        manifest_sha256=upload.release.manifest_sha256,
        files=changes,
    )


def _check_card(upload: Upload) -> None:
    with upload.remote.trying("have the card checked"):
        card = (upload.release.folder / "README.md").read_text(encoding="utf-8")
        DatasetCard(card).validate()


def _create_repository(remote: Remote, *, private: bool) -> Head:
    retrying = Retrying(
        retry=retry_if_exception_type(CreationConflict),
        stop=stop_after_attempt(_CREATE_TRIES),
        wait=wait_exponential(multiplier=0.5),
        reraise=True,
    )
    with remote.trying(f"create {remote.repo}"):
        retrying(
            remote.api.create_repo, remote.repo, repo_type="dataset", private=private, exist_ok=True
        )
    # With exist_ok, success says neither that the repository is new nor that it is private.
    head = remote.resolve()
    if head is None:
        raise CheckError(f"{remote.repo} exists, but the token cannot read its main branch")
    check_privacy(remote, head, private=private)
    return head
