"""Sending files of a release to the Hub, as a commit."""

import sys
from contextlib import nullcontext
from dataclasses import dataclass

from huggingface_hub import CommitOperationAdd, CommitOperationDelete
from huggingface_hub.utils import disable_progress_bars

from .changes import LocalRelease
from .remote import Remote


@dataclass(frozen=True)
class Upload:
    """One release on its way to one repository."""

    remote: Remote
    release: LocalRelease
    tag: str

    @property
    def title(self) -> str:
        """The subject of its commits."""
        return f"Release {self.tag}"

    @property
    def description(self) -> str:
        """The body of its commits."""
        return f"Manifest SHA-256: {self.release.manifest_sha256}"

    def store(self, paths: list[str], *, branch: str = "main") -> list[CommitOperationAdd]:
        """Upload the LFS files among `paths`, and return an operation for each path.

        No branch changes until the operations are committed.
        """
        progress_bars = nullcontext() if sys.stderr.isatty() else disable_progress_bars()
        with self.remote.trying(f"upload to {self.remote.repo}"), progress_bars:
            additions = [CommitOperationAdd(path, self.release.folder / path) for path in paths]
            self.remote.api.preupload_lfs_files(
                self.remote.repo,
                additions,
                repo_type="dataset",
                revision=branch,
                free_memory=False,
                # Otherwise the client silently drops what the repository's .gitignore names.
                gitignore_content="# none\n",
            )
        return additions

    def commit(
        self,
        additions: list[CommitOperationAdd],
        *,
        removed: list[str],
        parent: str,
        branch: str = "main",
    ) -> str:
        """Make one commit, which the Hub refuses unless the branch is still at `parent`."""
        deletions = [CommitOperationDelete(path, is_folder=False) for path in removed]
        with self.remote.trying(f"commit to {self.remote.repo}"):
            commit = self.remote.api.create_commit(
                self.remote.repo,
                [*additions, *deletions],
                commit_message=self.title,
                commit_description=self.description,
                parent_commit=parent,
                repo_type="dataset",
                revision=branch,
            )
        return commit.oid
