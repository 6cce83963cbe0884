"""The third-party packages that a toolset names: their versions, and the modules that they have."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version

from .errors import InputError

_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?")


def installed_versions(toolset: str, packages: Iterable[str]) -> dict[str, str]:
    """Each package's version by its name. Raises InputError for one that is not installed."""
    versions: dict[str, str] = {}
    for package in packages:
        if not isinstance(package, str) or not _NAME.fullmatch(package):
            raise InputError(
                f"toolset {toolset}: packages holds names without versions, unlike {package!r}"
            )
        try:
            versions[_normal(package)] = version(package)
        except PackageNotFoundError:
            raise InputError(
                f"toolset {toolset} needs the package {package}, which is not installed"
            ) from None
    return dict(sorted(versions.items()))


def provides(packages: Iterable[str], module: str) -> bool:
    """Whether one of the packages has this top-level module."""
    named = set(packages)
    return bool(named) and (module in named or package_of(module) in named)


@cache
def package_of(module: str) -> str:
    """The name under which a module is installed, as "dateutil" is "python-dateutil"."""
    [package, *_] = packages_distributions().get(module) or [module]
    return _normal(package)


def _normal(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()
