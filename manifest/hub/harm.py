"""Refusing a push that would expose private rows, or lose something that is on the Hub."""

from ...source.errors import CheckError
from .changes import Changes
from .remote import Head, Remote, Tree

_AUDIT_PREFIX = "trajectories/audit-"
_PATHS_NAMED = 3


def check_privacy(remote: Remote, head: Head, *, private: bool) -> None:
    """Refuse a public repository when a private one was asked for."""
    if private and not head.private:
        raise CheckError(
            f"{remote.repo} is public, so nothing was uploaded; "
            "make it private, choose another name, or publish with --public"
        )


def check_losses(
    remote: Remote,
    head: Head,
    tree: Tree,
    changes: Changes,
    *,
    replace_audit: bool,
    overwrite: bool,
) -> None:
    """Refuse to replace a published audit, or files that are no release's, unless told to."""
    problems: list[str] = []
    released = remote.release_files(head.commit, tree) or set()
    foreign = [path for path in changes.changed + changes.removed if path not in released]
    if foreign and not overwrite:
        problems.append(
            f"{remote.repo} holds files that are no release's: {_name_some(foreign)}; "
            "--overwrite replaces or removes them"
        )
    if _alters_audit(tree, changes) and not replace_audit:
        problems.append(
            f"{remote.repo} has published an audit with other bytes, "
            "and scores on the two would not compare; "
            f"keep it with `release --parent hf://datasets/{remote.repo}`, or pass --replace-audit"
        )
    if problems:
        raise CheckError("\n".join(problems))


def _alters_audit(tree: Tree, changes: Changes) -> bool:
    published = any(path.startswith(_AUDIT_PREFIX) for path in tree)
    touched = any(path.startswith(_AUDIT_PREFIX) for path in changes.uploads + changes.removed)
    return published and touched


def _name_some(paths: list[str]) -> str:
    named = ", ".join(ascii(path) for path in paths[:_PATHS_NAMED])
    others = len(paths) - _PATHS_NAMED
    return f"{named} and {others:,} more" if others > 0 else named
