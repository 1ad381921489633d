"""Imports the code of the worktree under audit where an editable install points at another checkout.

ccaudit puts this module on a check's PYTHONPATH. Python loads it at start-up, after the `.pth` files.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

# Importing `typing` would slow the start of every Python process.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "checkouts.json"), encoding="utf-8") as checkouts_file:
    CHECKOUTS = json.load(checkouts_file)
WORKTREE = CHECKOUTS["worktree"]
# The longest first, because one checkout may lie inside another.
TOPS = sorted([WORKTREE, *CHECKOUTS["others"]], key=len, reverse=True)
# Installed packages and the audit's own helpers are meant to come from where they are.
SHARED_FOLDERS = {"site-packages", "dist-packages", ".ccaudit"}
NATIVE_SOURCES = ["*.c", "*.cc", "*.cpp", "*.cxx", "*.h", "*.hpp", "*.pyx", "*.pxd", "*.rs", "*.f90"]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def locate(path: str) -> tuple[str, str] | None:
    """The checkout that holds a path and the way from its top, or None if it is not the project's code."""
    path = os.path.realpath(path)
    for top in TOPS:
        if is_within(path, top):
            below = os.path.relpath(path, top)
            prefixes = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
            is_interpreter = any(is_within(path, it) and not is_within(top, it) for it in prefixes)
            if is_interpreter or SHARED_FOLDERS.intersection(below.split(os.sep)):
                return None
            return top, below
    return None


def in_worktree(folder: object) -> str | None:
    """The worktree's counterpart of a folder in another checkout, if it has one."""
    place = locate(folder) if isinstance(folder, str) and os.path.isabs(folder) else None
    if place is None or place[0] == WORKTREE:
        return None
    own = os.path.normpath(os.path.join(WORKTREE, place[1]))
    return own if os.path.isdir(own) else None


def worktree_first(folders: Iterable[str]) -> list[str]:
    """A search path in which each folder of another checkout comes after its counterpart."""
    result = []
    for folder in folders:
        own = in_worktree(folder)
        result += [folder] if own is None else [own, folder]
    return result


def git_files(top: str, *patterns: str) -> list[str]:
    import subprocess

    command = ["git", "-c", "core.fsmonitor=", "-C", top, "ls-files", "-z", "--", *patterns]
    listing = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True).stdout
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def content(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def use_worktree(name: str, spec: ModuleSpec) -> ModuleSpec | None:
    """Turns a module that was found in another checkout into the worktree's."""
    place = locate(spec.origin) if spec.has_location and spec.origin else None
    if place is None or place[0] == WORKTREE:
        return spec
    top, below = place
    own = os.path.join(WORKTREE, below)
    if os.path.isfile(own):
        return spec_from_file_location(name, own)
    if git_files(top, ":(literal)" + below):
        raise ModuleNotFoundError(f"No module named {name!r}: this worktree has no {below}", name=name)
    # What git does not track was generated, like `_version.py`, and a new worktree lacks it.
    if below.endswith(tuple(EXTENSION_SUFFIXES)):
        for source in git_files(top, *NATIVE_SOURCES):
            if content(os.path.join(top, source)) != content(os.path.join(WORKTREE, source)):
                raise ImportError(
                    f"{spec.origin} was built in another checkout, whose {source} differs. Build it in this "
                    "worktree, with a virtual environment of its own",
                    name=name,
                )
    return spec


class WorktreeFinder:
    """Asks the other finders, and corrects their answer."""

    def __init__(self) -> None:
        # The checkouts that an install points at. Generated files are taken from these alone.
        self.installed: list[str] = []

    def note(self, path: object) -> None:
        place = locate(path) if isinstance(path, str) and os.path.isabs(path) else None
        if place is not None and place[0] not in [WORKTREE, *self.installed]:
            self.installed.append(place[0])

    def ask_others(self, name: str, path: Sequence[str] | None, target: ModuleType | None) -> ModuleSpec | None:
        # A finder before this one has had its turn, and may be the one that is asking.
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else [PathFinder]
        for finder in later:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return spec
        return None

    def find_generated(self, name: str, path: Sequence[str]) -> ModuleSpec | None:
        places = [locate(folder) for folder in path if isinstance(folder, str)]
        own = [place[1] for place in places if place is not None and place[0] == WORKTREE]
        spec = PathFinder.find_spec(name, [os.path.join(top, it) for top in self.installed for it in own])
        return spec if spec is not None and spec.has_location else None

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None:
            # A namespace package's folders come from its install, and so do not know the worktree.
            if any(in_worktree(folder) for folder in path):
                path = worktree_first(path)
        spec = self.ask_others(name, path, target)
        if spec is None and path is not None:
            spec = self.find_generated(name, path)
        if spec is None:
            return None
        if spec.has_location:
            self.note(spec.origin)
        return use_worktree(name, spec)


def load_hidden_sitecustomize() -> None:
    """Runs the module of the same name that this one stands in front of."""
    later = [folder for folder in sys.path if not os.path.exists(os.path.join(folder, "checkouts.json"))]
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(module_from_spec(spec))


def install() -> None:
    finder = WorktreeFinder()
    for folder in sys.path:
        finder.note(folder)
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("__editable__"):
            for source in getattr(module, "MAPPING", {}).values():
                finder.note(source)
    sys.path[:] = worktree_first(sys.path)
    sys.meta_path.insert(0, finder)


try:
    load_hidden_sitecustomize()
finally:
    install()
