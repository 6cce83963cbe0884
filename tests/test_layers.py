import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "source": set(),
    "prompt": {"source"},
    "generators": {"source"},
    "validators": {"source", "prompt"},
    "manifest": {"source", "prompt", "generators", "validators"},
    "runtime": {"source", "prompt", "validators", "manifest"},
    "cli": {"source", "prompt", "generators", "validators", "manifest", "runtime"},
}


def imported_layers(file):
    package = ["tooldefer", *file.relative_to(ROOT).parts[:-1]]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom | ast.Import):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            base = (package[: len(package) - level + 1] if level else []) + (
                module.split(".") if module else []
            )
            for alias in node.names:
                parts = base + alias.name.split(".")
                if parts[0] == "tooldefer":
                    yield parts[1]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    for file in (ROOT / layer).rglob("*.py"):
        assert set(imported_layers(file)) <= {layer, *MAY_IMPORT[layer]}, file


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [
        file.parent.relative_to(ROOT).parts
        for layer in MAY_IMPORT
        for file in (ROOT / layer).rglob("__init__.py")
    ]
    assert {".".join(("tooldefer", *parts)) for parts in found} <= set(listed)


@pytest.mark.parametrize("arguments", [["--help"], ["call"]])
def test_quick_commands_import_nothing_heavy(arguments):
    program = (
        "import sys; from tooldefer.cli.main import main\n"
        f"main({arguments}, standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input="", capture_output=True, text=True, check=True
    )
    heavy = {
        "datasets",
        "huggingface_hub",
        "jsonschema",
        "numpy",
        "pyarrow",
        "rich",
        "torch",
        "tooldefer.generators",
    }
    assert "click" in done.stderr.split() and heavy.isdisjoint(done.stderr.split())
