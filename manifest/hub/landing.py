"""Moving main from what it holds to a release, in one step whatever the release's size."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...source.errors import CheckError
from . import limits
from .changes import Changes
from .errors import SAFE_TO_REPEAT, HubError
from .lfs import add_lfs_rules, inline_files
from .pull_request import draft_pull_request, fill_pull_request, merge_pull_request
from .remote import Tree
from .upload import Upload


def land_release(upload: Upload, *, parent: str, tree: Tree, changes: Changes) -> str:
    """Apply `changes` to main, which is at `parent` with `tree`, and return the checked commit.

    Raises CheckError, which says what main holds now.
    """
    remote, release = upload.remote, upload.release
    inline = changes.uploads
    with _before_main_moves():
        if _is_large(upload, inline):
            inline = inline_files(remote, release, inline)
        if _is_large(upload, inline):
            parent = add_lfs_rules(remote, parent, tree, inline)
            inline = inline_files(remote, release, inline)

    requests = limits.split_into_requests(release.sizes(inline))
    if len(requests) == 1:
        commit = _by_one_commit(upload, parent, changes)
    else:
        commit = _by_pull_request(upload, parent, changes, requests)
    _check_commit(upload, commit)
    return commit


def _is_large(upload: Upload, inline: list[str]) -> bool:
    return limits.request_bytes(upload.release.sizes(inline)) > limits.SMALL_REQUEST_BYTES


def _by_one_commit(upload: Upload, parent: str, changes: Changes) -> str:
    with _before_main_moves():
        additions = upload.store(changes.uploads)

    def commit() -> str:
        return upload.commit(additions, removed=changes.removed, parent=parent)

    return _move_main(upload, parent, commit)


def _by_pull_request(
    upload: Upload, parent: str, changes: Changes, requests: list[list[str]]
) -> str:
    with draft_pull_request(upload) as number:
        with _before_main_moves():
            fill_pull_request(upload, number, parent=parent, changes=changes, requests=requests)

        def merge() -> str:
            return merge_pull_request(upload.remote, number, parent=parent)

        return _move_main(upload, parent, merge)


@contextmanager
def _before_main_moves() -> Iterator[None]:
    try:
        yield
    except HubError as error:
        raise CheckError(
            f"{error}\nNothing was committed to main from this release. {SAFE_TO_REPEAT}"
        ) from None


def _move_main(upload: Upload, parent: str, move: Callable[[], str]) -> str:
    """Take the one step that changes main. If it fails, look whether it took effect anyway."""
    try:
        return move()
    except HubError as error:
        failure = error

    try:
        head = upload.remote.resolve()
        if head and head.commit != parent and not _missing_from(upload, head.commit):
            return head.commit
    except HubError:
        head = None

    if head is None:
        state = (
            "The repository could not be read afterwards, "
            "so whether the commit landed is not known."
        )
    elif head.commit != parent:
        state = f"Main has moved to {head.commit}, which is not this release."
    elif failure.may_have_landed:
        state = f"Main is still at {parent}; if the commit lands late, it lands whole."
    else:
        state = f"Nothing was committed: main is still at {parent}."
    raise CheckError(f"{failure}\n{state} {SAFE_TO_REPEAT}")


def _check_commit(upload: Upload, commit: str) -> None:
    try:
        missing = _missing_from(upload, commit)
    except HubError as error:
        raise CheckError(
            f"{error}\nCommit {commit} was made, but is not checked or tagged. {SAFE_TO_REPEAT}"
        ) from None
    if missing:
        heading = (
            f"commit {commit} of {upload.remote.repo} differs from the manifest, "
            "so it was not tagged. It still needs:"
        )
        raise CheckError("\n".join([heading, *missing.lines()]))


def _missing_from(upload: Upload, commit: str) -> Changes:
    return upload.release.changes_to(upload.remote.tree(commit))
