"""Finds circles among the modules of each crate.

A module stands for all the modules inside it, and is compared with its siblings. So a module may use its parent
and its children, but `a::x` using `b` and `b::y` using `a` is a circle. A name that is re-exported counts where it
is defined. Unit tests are left out.
"""

import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Name = tuple[str, ...]

NOT_CODE = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | \b[bc]?r(\#*)".*?"\1 | "(?:\\.|[^"\\])*" | '(?:\\.[^']*|[^'\\])'""",
    re.DOTALL | re.VERBOSE,
)
UNIT_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S*\s+)?mod\s+\w+\s*[{;]")
USE = re.compile(r"\buse\s+([^;]+);")
CHILD = re.compile(r"\bmod\s+(\w+)\s*;")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


@dataclass
class Module:
    file: Path
    # Each name that a `use` brings in, with its path as written.
    imports: dict[str, Name] = field(default_factory=dict)
    globs: list[Name] = field(default_factory=list)
    # Every path in the file, with its line.
    paths: list[tuple[Name, int]] = field(default_factory=list)
    definitions: set[str] = field(default_factory=set)


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def read_code(file: Path) -> str:
    """The file's text, with blanks in place of comments, literals and unit tests."""
    code = NOT_CODE.sub(lambda match: blank(match[0]), file.read_text(encoding="utf-8"))
    while tests := UNIT_TESTS.search(code):
        end, depth = tests.end(), tests[0].count("{")
        while depth and end < len(code):
            depth += {"{": 1, "}": -1}.get(code[end], 0)
            end += 1
        code = code[: tests.start()] + blank(code[tests.start() : end]) + code[end:]
    return code


def expand_use(tree: str) -> Iterator[tuple[str, Name]]:
    """Each name that a `use` tree brings in, with its path."""
    prefixes: list[Name] = [()]
    path: Name = ()
    alias = None
    tokens = iter([*re.findall(r"\w+|[{},*]", tree), ","])
    for token in tokens:
        if token == "as":
            alias = next(tokens)
        elif token == "{":
            prefixes.append(prefixes[-1] + path)
            path = ()
        elif token in ",}":
            if path:
                whole = prefixes[-1] + (() if path == ("self",) else path)
                yield alias or whole[-1], whole
            if token == "}":
                prefixes.pop()
            path, alias = (), None
        else:
            path += (token,)


def read_modules(file: Path, name: Name = ()) -> dict[Name, Module]:
    """The module in this file, and all that it declares."""
    code = read_code(file)
    module = Module(
        file, definitions=set(re.findall(r"\b(?:fn|struct|enum|trait|type|const|static|mod)\s+(\w+)", code))
    )
    for use in USE.finditer(code):
        for alias, path in expand_use(use[1]):
            if alias == "*":
                module.globs.append(path[:-1])
            else:
                module.imports[alias] = path
            module.paths.append((path, code.count("\n", 0, use.start()) + 1))
    body = USE.sub(lambda match: blank(match[0]), code)
    for match in PATH.finditer(body):
        module.paths.append((tuple(match[0].split("::")), body.count("\n", 0, match.start()) + 1))

    modules = {name: module}
    folder = file.parent if file.stem in ("lib", "main", "mod") else file.with_suffix("")
    for child in CHILD.findall(code):
        for child_file in (folder / f"{child}.rs", folder / child / "mod.rs"):
            if child_file.is_file():
                modules |= read_modules(child_file, (*name, child))
    return modules


def resolve(modules: dict[Name, Module], start: Name, path: Name, depth: int = 0) -> Name | None:
    """The module that defines what a path names, or None if that is in another crate."""
    here = start
    for index, word in enumerate(path):
        if word == "crate":
            here = ()
        elif word == "super":
            here = here[:-1]
        elif (*here, word) in modules:
            here = (*here, word)
        elif word in modules[here].imports and depth < len(modules):
            return resolve(modules, here, modules[here].imports[word] + path[index + 1 :], depth + 1)
        elif word != "self":
            return source_of_glob(modules, here, word, depth) or (here if index else None)
    return here


def source_of_glob(modules: dict[Name, Module], name: Name, word: str, depth: int) -> Name | None:
    if word in modules[name].definitions or depth >= len(modules):
        return None
    for glob in modules[name].globs:
        source = resolve(modules, name, glob, len(modules) - 1)
        if source is not None and word in modules[source].definitions:
            return source
    return None


def sibling_imports(modules: dict[Name, Module]) -> dict[Name, dict[Name, str]]:
    """For each module, the siblings that it uses, each with the first place where it does."""
    graph: dict[Name, dict[Name, str]] = {name: {} for name in modules}
    for name, module in modules.items():
        for path, line in module.paths:
            target = resolve(modules, name, path) or ()
            for length in range(1, min(len(name), len(target)) + 1):
                if name[:length] != target[:length]:
                    graph[name[:length]].setdefault(target[:length], f"{module.file}:{line}")
                    break
    return graph


def shortest_circle(graph: dict[Name, dict[Name, str]], start: Name) -> list[Name]:
    routes, seen = deque([[start]]), {start}
    while routes:
        route = routes.popleft()
        for target in graph[route[-1]]:
            if target == start:
                return route
            if target not in seen:
                seen.add(target)
                routes.append([*route, target])
    return []


def circles(root: Path) -> Iterator[str]:
    graph = sibling_imports(read_modules(root))
    reported: set[frozenset[Name]] = set()
    for name in graph:
        circle = shortest_circle(graph, name)
        if circle and frozenset(circle) not in reported:
            reported.add(frozenset(circle))
            steps = list(zip(circle, [*circle[1:], name], strict=True))
            uses = [f"`{'::'.join(target)}` ({graph[source][target]})" for source, target in steps]
            yield f"{graph[name][steps[0][1]]}: a circle: `{'::'.join(name)}` uses {', which uses '.join(uses)}"


def main() -> int:
    folders = [Path("src"), *sorted(Path("crates").glob("*/src"))]
    roots = [folder / name for folder in folders for name in ("lib.rs", "main.rs") if (folder / name).is_file()]
    if not roots:
        print("Cargo.toml: there is no crate here")
        return 1
    found = [circle for root in roots for circle in circles(root)]
    for circle in found:
        print(circle)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
