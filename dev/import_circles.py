"""Fails if modules outside `compiler` import each other in a circle.

Run it from the top of the repository: `python -m dev.import_circles`. A name that a module only
passes on with `pub use` counts as coming from the file that defines it.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RustPath = tuple[str, ...]

USE = re.compile(r"^\s*(pub(?:\([^)]*\))? )?use ([^;]+);", re.MULTILINE)
QUALIFIED_NAME = re.compile(r"(?<![\w:])(?:\w+::)+\w+")
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+ \{.*", re.DOTALL)
COMMENT_OR_VISIBILITY = re.compile(r"//.*|\(in [\w:]+\)")


@dataclass
class Module:
    imported: list[RustPath]
    used: list[RustPath]


def main() -> int:
    sources = [Path("src"), *(it.parent / "src" for it in Path().glob("[a-z]*/Cargo.toml"))]
    found = 0
    for source in sources:
        if source.parent.name == "compiler":
            continue
        try:
            graphlib.TopologicalSorter(dependencies(read_crate(source))).prepare()
        except graphlib.CycleError as error:
            names = ("::".join(("crate", *module)) for module in reversed(error.args[1]))
            print(f"error: {source} has a circle of imports: {' -> '.join(names)}")
            found += 1
    return int(found > 0)


def read_crate(source: Path) -> dict[RustPath, Module]:
    crate = {}
    for file in source.rglob("*.rs"):
        path = file.relative_to(source).with_suffix("").parts
        if not {"tests", "fixture"} & set(path):
            is_root = path[-1] in ("mod", "lib", "main")
            crate[path[:-1] if is_root else path] = read_module(file)
    return crate


def read_module(file: Path) -> Module:
    text = COMMENT_OR_VISIBILITY.sub("", INLINE_TESTS.sub("", file.read_text(encoding="utf-8")))
    body = USE.sub("", text)
    words = set(re.findall(r"\w+", body))
    module = Module([], [tuple(name.split("::")) for name in QUALIFIED_NAME.findall(body)])
    for is_public, tree in USE.findall(text):
        for path in paths_in(tree):
            module.imported.append(path)
            if not is_public or path[-1] in words:
                module.used.append(path)
    return module


def paths_in(tree: str) -> Iterator[RustPath]:
    """`a::{b, c::{self, d}}` has `a::b`, `a::c` and `a::c::d`."""
    prefixes: list[RustPath] = [()]
    path: RustPath = ()
    for token in re.findall(r"\w+|[{},*]", re.sub(r" as \w+", "", tree) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = ()
        elif token in ",}":
            if path:
                yield tuple(name for name in prefixes[-1] + path if name != "self")
            if token == "}":
                prefixes.pop()
            path = ()
        else:
            path += (token,)


def dependencies(crate: dict[RustPath, Module]) -> dict[RustPath, set[RustPath]]:
    def origins(name: RustPath) -> set[RustPath]:
        found = (origin(crate, name, path) for path in crate[name].used)
        return {it for it in found if it is not None and it != name}

    return {name: origins(name) for name in crate}


def origin(crate: dict[RustPath, Module], module: RustPath, path: RustPath) -> RustPath | None:
    """The module that defines what `module` calls `path`. `None` for another crate's."""
    if path[0] not in ("crate", "super") and (*module, path[0]) not in crate:
        return None
    for name in path:
        if name == "crate":
            module = ()
        elif name == "super":
            module = module[:-1]
        elif (*module, name) in crate:
            module = (*module, name)
        else:
            passed_on = (it for it in crate[module].imported if it[-1] == name)
            further = next(passed_on, None)
            return module if further is None else origin(crate, module, further)
    return module


if __name__ == "__main__":
    sys.exit(main())
