"""Publishing a release: one guarded commit, a tag that never moves, and a comparison afterwards."""

import hashlib
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, DatasetCard
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import disable_progress_bars
from msgspec import Struct

from ...source.errors import CheckError, InputError
from ..record import MANIFEST, FileRecord, Manifest, manifest_bytes
from ..verify import verify_release
from .remote import Head, Remote, Tree
from .session import HubError, bounded_requests

_TAG = re.compile(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*")
# What verify overlooks too. The Hub keeps its LFS rules in .gitattributes.
_LEFT_ALONE = re.compile(r"(?:^|/)(?:\.git|\.cache/|__pycache__/)")
_AUDIT = "trajectories/audit-"
_AGAIN = "It is safe to run the same push again."


class Changes(Struct, frozen=True):
    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    def lines(self) -> list[str]:
        marked = (("+", self.added), ("~", self.changed), ("-", self.removed))
        return [
            f"{mark} {path if path.isprintable() else ascii(path)}"
            for mark, paths in marked
            for path in paths
        ]


class Pushed(Struct, frozen=True):
    """What a push did, or in a dry run would do."""

    #: "unchanged": the tag already held this release. "tagged": the files were there, and only the tag was made.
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
        place = f"{address} ({'private' if self.private else 'public'})"
        if self.status == "dry_run":
            return "\n".join([*self.files.lines(), f"Would publish {place}. Nothing was changed."])
        counts = f"{len(self.files.added)} added, {len(self.files.changed)} changed, {len(self.files.removed)} removed"
        outcome = {
            "published": f"Published {place}; files: {counts}.",
            "tagged": f"Tagged {place}; the files were already there.",
            "unchanged": f"{place} already holds this release. Nothing was changed.",
        }[self.status]
        return f"{outcome}\nCommit {self.commit}\nTo check it: tooldefer verify {address} --expect {self.manifest_sha256}"


def check_destination(repo: str, tag: str | None = None) -> Remote:
    """Raises InputError for what would stop a push before its first request, so that a build need not be wasted."""
    remote = Remote(repo)
    if tag is not None and (
        not _TAG.fullmatch(tag)
        or len(tag) > 100
        or re.fullmatch(r"main|HEAD|[0-9a-f]{40,}|.*\.lock", tag)
    ):
        raise InputError(
            f"{tag[:100]!r} cannot be a tag; use letters and digits joined by . - or _, such as v1.1"
        )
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
    dry_run: bool = False,
    replace_audit: bool = False,
    overwrite: bool = False,
    toolset: str | None = None,
    workers: int | None = 1,
) -> Pushed:
    """Verify the release and publish it as the dataset `repo`. The default tag is v1, and v1.N for the Nth overlay."""
    remote = check_destination(repo, tag)
    release = _Release(folder, verify_release(folder, toolset=toolset, workers=workers))
    generation = len(release.manifest.lineage)
    tag = tag or (f"v1.{generation}" if generation else "v1")
    digest = release.files[MANIFEST].sha256

    with bounded_requests():
        head = remote.resolve()
        if head:
            _check_privacy(remote, head, private)
        if head and (tagged := _tagged_commit(remote, tag, release)):
            return Pushed("unchanged", repo, tag, tagged, head.private, digest, Changes([], [], []))

        with remote.trying("have the card checked"):
            DatasetCard((folder / "README.md").read_text(encoding="utf-8")).validate()
        if head is None and not dry_run:
            head = _create(remote, private)
        tree = remote.tree(head.commit) if head else {}
        changes = release.against(tree)
        if head and changes:
            _check_losses(remote, head, tree, changes, replace_audit, overwrite)
        if dry_run or head is None:
            return Pushed(
                "dry_run", repo, tag, None, head.private if head else private, digest, changes
            )

        commit = _commit(remote, release, head, changes, tag) if changes else head.commit
        commit = _tag(remote, release, commit, tag)
    return Pushed(
        "published" if changes else "tagged", repo, tag, commit, head.private, digest, changes
    )


class _Release:
    """A verified folder, to be compared with trees on the Hub."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        content = manifest_bytes(folder)
        self.folder, self.manifest = folder, manifest
        self.files = manifest.files | {
            MANIFEST: FileRecord(hashlib.sha256(content).hexdigest(), len(content))
        }

    def against(self, tree: Tree) -> Changes:
        return Changes(
            added=sorted(self.files.keys() - tree.keys()),
            changed=sorted(
                path for path in self.files.keys() & tree.keys() if not self._matches(tree[path])
            ),
            removed=sorted(
                path for path in tree.keys() - self.files.keys() if not _LEFT_ALONE.search(path)
            ),
        )

    def _matches(self, file: RepoFile) -> bool:
        pin = self.files[file.path]
        if file.size != pin.bytes:
            return False
        if file.lfs:
            return file.lfs.sha256 == pin.sha256
        # Outside LFS the tree has only git's blob id, so the local bytes must tie that to the manifest.
        content = (self.folder / file.path).read_bytes()
        blob = hashlib.new(
            "sha256" if len(file.blob_id) == 64 else "sha1", b"blob %d\0" % len(content) + content
        )
        return (
            blob.hexdigest() == file.blob_id and hashlib.sha256(content).hexdigest() == pin.sha256
        )


def _check_privacy(remote: Remote, head: Head, private: bool) -> None:
    if private and not head.private:
        raise CheckError(
            f"{remote.repo} is public, so nothing was uploaded; make it private, or choose another name"
        )


def _create(remote: Remote, private: bool) -> Head:
    with remote.trying(f"create {remote.repo}"):
        remote.api.create_repo(remote.repo, repo_type="dataset", private=private, exist_ok=True)
    # With exist_ok, success says neither that the repository is new nor that it is private.
    head = remote.resolve()
    if head is None:
        raise CheckError(f"{remote.repo} exists, but the token cannot read its main branch")
    _check_privacy(remote, head, private)
    return head


def _tagged_commit(remote: Remote, tag: str, release: _Release) -> str | None:
    """The commit at which the tag holds this release, or None if the name is free."""
    with remote.trying(f"list the tags of {remote.repo}"):
        refs = remote.api.list_repo_refs(remote.repo, repo_type="dataset")
    if any(branch.name == tag for branch in refs.branches):
        raise CheckError(f"{remote.repo} has a branch called {tag}; choose another name with --tag")
    # The listing gives an annotated tag's own id, not its commit's.
    tagged = remote.resolve(tag) if any(ref.name == tag for ref in refs.tags) else None
    if tagged and release.against(remote.tree(tagged.commit)):
        raise CheckError(
            f"{remote.repo}@{tag} holds other files, and a tag is never moved; choose another with --tag"
        )
    return tagged.commit if tagged else None


def _check_losses(
    remote: Remote, head: Head, tree: Tree, changes: Changes, replace_audit: bool, overwrite: bool
) -> None:
    problems: list[str] = []
    ours = remote.release_files(head.commit, tree) or set[str]()
    foreign = [path for path in changes.changed + changes.removed if path not in ours]
    if foreign and not overwrite:
        named = ", ".join(map(ascii, foreign[:3])) + (
            f" and {len(foreign) - 3:,} more" if len(foreign) > 3 else ""
        )
        problems.append(
            f"{remote.repo} holds files that are no release's: {named}; --overwrite replaces or removes them"
        )
    touched = changes.added + changes.changed + changes.removed
    if not replace_audit and all(
        any(path.startswith(_AUDIT) for path in paths) for paths in (tree, touched)
    ):
        problems.append(
            f"{remote.repo} has published an audit with other bytes, and scores on the two would not compare; "
            f"keep it with `release --parent hf://datasets/{remote.repo}`, or pass --replace-audit"
        )
    if problems:
        raise CheckError("\n".join(problems))


def _commit(remote: Remote, release: _Release, head: Head, changes: Changes, tag: str) -> str:
    repo = remote.repo
    try:
        with (
            remote.trying(f"upload to {repo}"),
            nullcontext() if sys.stderr.isatty() else disable_progress_bars(),
        ):
            additions = [
                CommitOperationAdd(path, release.folder / path)
                for path in changes.added + changes.changed
            ]
            # Left to itself, the client would silently drop the files that the repository's .gitignore names.
            remote.api.preupload_lfs_files(
                repo,
                additions,
                repo_type="dataset",
                free_memory=False,
                gitignore_content="# none\n",
            )
    except HubError as error:
        raise CheckError(f"{error}\nNothing was committed. {_AGAIN}") from None
    try:
        with remote.trying(f"commit to {repo}"):
            commit = remote.api.create_commit(
                repo,
                [
                    *additions,
                    *(CommitOperationDelete(path, is_folder=False) for path in changes.removed),
                ],
                commit_message=f"Release {tag}",
                commit_description=f"Manifest SHA-256: {release.files[MANIFEST].sha256}",
                parent_commit=head.commit,
                repo_type="dataset",
            ).oid
    except HubError as error:
        return _landed(remote, release, head, error)
    try:
        left = release.against(remote.tree(commit))
    except HubError as error:
        raise CheckError(
            f"{error}\nCommit {commit} was made, but is not checked or tagged. {_AGAIN}"
        ) from None
    if left:
        heading = f"commit {commit} of {repo} differs from the manifest, so it was not tagged. It still needs:"
        raise CheckError("\n".join([heading, *left.lines()]))
    return commit


def _landed(remote: Remote, release: _Release, before: Head, error: HubError) -> str:
    """The commit that holds the release although its request failed. Otherwise raises, saying how things stand."""
    try:
        now = remote.resolve()
        if now and now.commit != before.commit and not release.against(remote.tree(now.commit)):
            return now.commit
    except HubError:
        now = None
    if now is None:
        state = "The repository could not be read afterwards, so whether the commit landed is not known."
    elif now.commit != before.commit:
        state = f"Main has moved to {now.commit}, which is not this release."
    elif error.status is None or error.status >= 500:
        state = f"Main is still at {now.commit}; if the commit lands late, it lands whole."
    else:
        state = f"Nothing was committed: main is still at {now.commit}."
    raise CheckError(f"{error}\n{state} {_AGAIN}")


def _tag(remote: Remote, release: _Release, commit: str, tag: str) -> str:
    try:
        try:
            with remote.trying(f"tag {remote.repo}"):
                remote.api.create_tag(remote.repo, tag=tag, revision=commit, repo_type="dataset")
        except HubError:
            # The request may have taken effect, or another push of this release may have won the race.
            if tagged := _tagged_commit(remote, tag, release):
                return tagged
            raise
    except CheckError as error:
        again = f" {_AGAIN}" if isinstance(error, HubError) else ""
        raise CheckError(
            f"{error}\nThe release is whole at commit {commit}, which still needs its tag.{again}"
        ) from None
    return commit
