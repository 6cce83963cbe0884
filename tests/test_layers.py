import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.util import resolve_name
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


def module_name(file):
    parts = file.relative_to(ROOT).with_suffix("").parts
    return ".".join(("tooldefer", *parts)).removesuffix(".__init__")


MODULES = {module_name(file): file for layer in MAY_IMPORT for file in (ROOT / layer).rglob("*.py")}


def named_in_imports(module):
    """Every dotted name that a module imports, also in a function or for type checking."""
    file = MODULES[module]
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def imported_modules(module):
    """Those of ours, with the packages that Python runs on the way to them from outside."""
    imported = set()
    for name in named_in_imports(module):
        parts = name.split(".")
        on_the_way = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        ours = [step for step in on_the_way if step in MODULES]
        imported.update(ours[-1:])
        imported.update(step for step in ours if not f"{module}.".startswith(f"{step}."))
    return imported - {module}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    for module in (module for module in MODULES if module.split(".")[1] == layer):
        layers = {imported.split(".")[1] for imported in imported_modules(module)}
        assert layers <= {layer, *MAY_IMPORT[layer]}, module


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imported_modules(module) for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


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
