"""Finds a user's code, and the local modules that it imports, without running any of it."""

import ast
import hashlib
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from kentropy.runtime.errors import InputError, reading
from kentropy.runtime.sources import all_modules, source_hash

_LIBRARIES = Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[2]
# The folders that loading has added to `sys.path`.
added_folders: list[str] = []


@dataclass(frozen=True)
class UserCode:
    """A file, or with `module` an importable module, and the other files of the user's that it imports."""

    path: Path
    module: str | None
    imports: dict[str, Path]
    sha256: dict[Path, str]
    uses_kentropy: bool

    def content(self) -> list[str]:
        """What decides the code's behaviour, wherever it is kept."""
        modules = {"": self.path, **self.imports}
        own = [f"{name} {self.sha256[modules[name]]}" for name in sorted(modules)]
        # Through `import kentropy` it may call anything.
        return [*own, source_hash(*all_modules())] if self.uses_kentropy else own

    def files(self) -> dict[str, str]:
        """Each file's SHA-256, by its path from the working folder if it lies within that."""
        here = Path.cwd()
        return {
            str(path.relative_to(here) if path.is_relative_to(here) else path): digest
            for path, digest in self.sha256.items()
        }


def find_code(place: str) -> UserCode:
    """`place` is FILE.py or a module. A module that is not installed is looked for in the working folder."""
    is_file = place.lower().endswith(".py")
    installed = {} if is_file else dict(_modules_along(place, []))
    path = installed.get(place) or Path(place if is_file else f"{place.replace('.', '/')}.py")
    path, module = path.expanduser().resolve(), place if place in installed else None
    if not path.is_file():
        absent = place if is_file else f"{place} is not installed, and {path}"
        raise InputError(f"cannot find your code: {absent} does not exist")
    own_package, folders = (module or "").partition(".")[0], [] if module else import_folders(path)
    imports = installed if module else {}
    pending, sha256, uses_kentropy = [("", path), *imports.items()], {}, False
    while pending:
        name, file = pending.pop()
        with reading(file):
            source = file.read_bytes()
        sha256[file] = hashlib.sha256(source).hexdigest()
        package = name if file.name == "__init__.py" else name.rpartition(".")[0]
        for wanted in _imported_names(source, package):
            uses_kentropy |= wanted.partition(".")[0] == "kentropy"
            for found, found_file in _modules_along(wanted, folders):
                is_users = found.partition(".")[0] == own_package or not is_library(found_file)
                if found not in imports and is_users:
                    imports[found] = found_file
                    pending.append((found, found_file))
    return UserCode(path, module, imports, sha256, uses_kentropy)


def import_folders(path: Path) -> list[str]:
    """A file may import its neighbours, as a script may, and from the working folder if it lies in that."""
    inside = path.is_relative_to(Path.cwd())
    return list(dict.fromkeys(map(str, [path.parent, *([Path.cwd()] if inside else [])])))


def is_library(path: Path) -> bool:
    """Whether a file is part of Python, of kentropy or of a package that an installer put in place."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or any(map(path.is_relative_to, _LIBRARIES))


def _imported_names(source: bytes, package: str) -> Iterator[str]:
    """Those inside functions too. Code that cannot be parsed imports nothing, and fails when it is loaded."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def _modules_along(name: str, folders: list[str]) -> Iterator[tuple[str, Path]]:
    """The files that importing `a.b.c` would run: those of `a`, `a.b` and `a.b.c`, as far as they exist."""
    reached, *parts = name.split(".")
    spec = _top_level(reached, folders) if reached.isidentifier() else None
    while spec is not None:
        if spec.has_location and spec.origin and Path(spec.origin).is_file():
            yield reached, Path(spec.origin).resolve()
        if not parts or not spec.submodule_search_locations:
            return
        part = parts.pop(0)
        # By its last name alone, since the finder would look for its parents among the imported modules.
        reached, spec = f"{reached}.{part}", PathFinder.find_spec(part, [*spec.submodule_search_locations])


def _top_level(name: str, folders: list[str]) -> ModuleSpec | None:
    """As an import finds it if `folders` are the only ones that loading has added."""
    searched = [*(Counter(sys.path) - Counter(added_folders))]
    spec = PathFinder.find_spec(name, [*searched, *folders])
    if spec is None and name != "__main__" and PathFinder.find_spec(name, added_folders) is None:
        # An editable install may have a finder of its own.
        return find_spec(name)
    return spec
