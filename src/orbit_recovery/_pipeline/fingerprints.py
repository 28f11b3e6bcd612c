"""Content hashes for Snakemake's ``params``. It tracks neither imports nor older-dated files."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def kind_module(folder: str, kind: str) -> Path:
    """A module that a script picks by name, so that no import shows it."""
    return Path(__file__).with_name(folder) / f"{kind}.py"


@cache
def code_digest(script: Path) -> str:
    """Of a script, the modules of this package that it reaches, and their data files."""
    reached, waiting = {script}, [script]
    while waiting:
        new = set(_imports(waiting.pop())) - reached
        reached |= new
        waiting += new
    # A module's data files share its stem.
    files = {twin for path in reached for twin in path.parent.glob(f"{path.stem}.*")}
    return hashlib.sha256("".join(sorted(map(file_digest, files))).encode()).hexdigest()[:16]


@cache
def _imports(path: Path) -> list[Path]:
    inside = path.is_relative_to(_PACKAGE)
    package = ".".join(path.parent.relative_to(_PACKAGE.parent).parts) if inside else None
    modules = (
        _PACKAGE.parent.joinpath(*resolve_name(name, package).split(".")).with_suffix(".py")
        for name in _imported_names(ast.parse(path.read_bytes()))
        if name.startswith((".", f"{_PACKAGE.name}."))
    )
    return [module for module in modules if module.is_file()]


def _imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}{'.' * bool(node.module)}{alias.name}" for alias in node.names)
