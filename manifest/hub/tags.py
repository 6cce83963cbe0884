"""The tag of a release, which is made once and never moved."""

import re

from ...source.errors import CheckError, InputError
from .changes import LocalRelease
from .errors import SAFE_TO_REPEAT, HubError
from .remote import Remote

_TAG = re.compile(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*")
# Git would read these as something other than a tag.
_RESERVED = re.compile(r"main|HEAD|[0-9a-f]{40,}|.*\.lock")
_MAX_TAG_CHARACTERS = 100


def check_tag_name(tag: str) -> None:
    """Raise InputError unless `tag` can be a tag."""
    if len(tag) > _MAX_TAG_CHARACTERS or not _TAG.fullmatch(tag) or _RESERVED.fullmatch(tag):
        raise InputError(
            f"{tag[:_MAX_TAG_CHARACTERS]!r} cannot be a tag; "
            "use letters and digits joined by . - or _, such as v1.1"
        )


def tagged_commit(remote: Remote, release: LocalRelease, tag: str) -> str | None:
    """The commit at which the tag holds this release, or None if the name is free.

    Raises CheckError if the name is taken by anything else.
    """
    with remote.trying(f"list the tags of {remote.repo}"):
        refs = remote.api.list_repo_refs(remote.repo, repo_type="dataset")
    if any(branch.name == tag for branch in refs.branches):
        raise CheckError(f"{remote.repo} has a branch called {tag}; choose another name with --tag")
    if not any(ref.name == tag for ref in refs.tags):
        return None

    # The listing gives an annotated tag's own id, not its commit's.
    tagged = remote.resolve(tag)
    if tagged is None:
        return None
    if release.changes_to(remote.tree(tagged.commit)):
        raise CheckError(
            f"{remote.repo}@{tag} holds other files, and a tag is never moved; "
            "choose another with --tag, or as card.version in the recipe"
        )
    return tagged.commit


def tag_release(remote: Remote, release: LocalRelease, commit: str, tag: str) -> str:
    """Tag the commit that holds the release, and return the commit that the tag then names."""
    untagged = f"The release is whole at commit {commit}, which still needs its tag."
    try:
        return _create_tag(remote, release, commit, tag)
    except HubError as error:
        raise CheckError(f"{error}\n{untagged} {SAFE_TO_REPEAT}") from None
    except CheckError as error:
        raise CheckError(f"{error}\n{untagged}") from None


def _create_tag(remote: Remote, release: LocalRelease, commit: str, tag: str) -> str:
    try:
        with remote.trying(f"tag {remote.repo}"):
            remote.api.create_tag(remote.repo, tag=tag, revision=commit, repo_type="dataset")
    except HubError:
        # The request may have taken effect, or another push of this release may have won the race.
        tagged = tagged_commit(remote, release, tag)
        if tagged is None:
            raise
        return tagged
    return commit
