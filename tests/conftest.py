import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from tooldefer.cli.main import main


def run_cli(*args, input=None):
    return CliRunner().invoke(main, [str(arg) for arg in args], input=input, catch_exceptions=False)


@pytest.fixture(scope="session")
def run():
    """Runs the command line in this process, and returns click's Result."""
    return run_cli


@pytest.fixture(scope="session")
def small_release(tmp_path_factory):
    """The default recipe with 192 train and 96 validation rows. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("small") / "release"
    result = run_cli("release", "--out", folder, "--train", 192, "--validation", 96)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """The folder of the stored releases of format 1. Copy one before changing anything in it."""
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).parent / "stored/format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
