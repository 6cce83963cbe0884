"""Running the real clients against the stand-in.

They read their endpoint when imported, so each is a subprocess.
"""

import subprocess
import sys

from hub_repo import Repo
from hub_standin import READ_TOKEN, TOKEN

REPO = "acme/selector"
ADDRESS = f"hf://datasets/{REPO}"


def files_of(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def published(hub, revision="main"):
    return {
        path: content
        for path, content in hub.repos[REPO].files(revision).items()
        if not path.startswith(".git")
    }


def plant(hub, folder, tag="v1", private=False):
    """Put a release on the stand-in without the code under test."""
    repo = hub.repos[REPO] = Repo(private=private)
    repo.tags[tag] = repo.edit(files_of(folder))
    return repo


def python(hub, scratch, code, *args, **variables):
    """Run Python with a fresh home, and see that no token reaches its output or its files."""
    (scratch / "tmp").mkdir(exist_ok=True)
    environment = hub.environment(scratch / "home") | {"TMPDIR": str(scratch / "tmp")} | variables
    command = [sys.executable, "-c", code, *map(str, args)]
    result = subprocess.run(
        command, env=environment, cwd=scratch, capture_output=True, text=True, timeout=300
    )
    written = [result.stdout.encode(), result.stderr.encode(), *files_of(scratch).values()]
    assert not any(token.encode() in text for text in written for token in (TOKEN, READ_TOKEN))
    assert "Traceback" not in result.stderr, result.stderr
    assert not hub.unknown
    return result


def tooldefer(hub, scratch, *args, **variables):
    return python(hub, scratch, "from tooldefer.cli.main import main; main()", *args, **variables)
