"""Gathering a release in a pull request, when the Hub wants more inline than one commit takes.

Merging is the only way that the Hub offers to move main by several commits at once.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...source.errors import CheckError
from .changes import Changes
from .errors import HubError
from .remote import Remote
from .upload import Upload


@contextmanager
def draft_pull_request(upload: Upload) -> Iterator[int]:
    """Open a draft, which nobody can merge by mistake, and give its number.

    It is closed if the block fails.
    """
    remote = upload.remote
    try:
        with remote.trying(f"open a pull request on {remote.repo}"):
            draft = remote.api.create_pull_request(
                remote.repo, upload.title, description=upload.description, repo_type="dataset"
            )
    except HubError as error:
        raise CheckError(
            f"{error}\nThe Hub wants more of this release inline than one commit takes. Nothing "
            "was uploaded; allow pull requests in the repository's settings, or build it with a "
            "`shard_rows` that makes files of over 10 MiB."
        ) from None
    try:
        yield draft.num
    except BaseException:
        with suppress(HubError), remote.trying("close the pull request"):
            remote.api.change_discussion_status(
                remote.repo, draft.num, "closed", repo_type="dataset"
            )
        raise


def fill_pull_request(
    upload: Upload, number: int, *, parent: str, changes: Changes, requests: list[list[str]]
) -> None:
    """Commit the changes to the draft, check the result, and make it ready to merge.

    `requests` holds the inline files of each commit. All other changes go with the first.
    """
    remote = upload.remote
    branch = f"refs/pr/{number}"
    later = {path for paths in requests[1:] for path in paths}
    first = [path for path in changes.uploads if path not in later]

    additions = upload.store(first, branch=branch)
    commit = upload.commit(additions, removed=changes.removed, parent=parent, branch=branch)
    for paths in requests[1:]:
        additions = upload.store(paths, branch=branch)
        commit = upload.commit(additions, removed=[], parent=commit, branch=branch)

    if upload.release.changes_to(remote.tree(commit)):
        raise HubError(f"pull request {number} of {remote.repo} differs from the manifest")
    with remote.trying(f"finish pull request {number} of {remote.repo}"):
        remote.api.change_discussion_status(remote.repo, number, "open", repo_type="dataset")


def merge_pull_request(remote: Remote, number: int, *, parent: str) -> str:
    """Merge it if main is still at `parent`, and return main's commit afterwards."""
    # A merge cannot name the commit that it expects, as a commit can.
    if _main_commit(remote) != parent:
        raise HubError(f"could not merge into {remote.repo}: someone else committed meanwhile")
    with remote.trying(f"merge pull request {number} of {remote.repo}"):
        remote.api.merge_pull_request(remote.repo, number, repo_type="dataset")
    return _main_commit(remote)


def _main_commit(remote: Remote) -> str:
    head = remote.resolve()
    if head is None:
        raise HubError(f"{remote.repo} has no main branch any more")
    return head.commit
