"""What the imports of JavaScript and TypeScript bind, and what loading a module does besides."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from ..grammar import items, words
from ..parts import Import, Imports, Step
from ..project import Project
from ..source import WORD, Source, outward

CODE = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_REQUIRE = re.compile(rb"require\(\s*.(.*).\s*\)")
_LOADED = re.compile(r"""(?:\bfrom|^import|\brequire\()\s*['"]([^'"]+)['"]""")
_STANDARD = words(
    "assert buffer child_process crypto events fs http https net node os path process querystring stream url util zlib"
)
# Widely used libraries that nobody imports only to have them loaded.
_FOR_NAMES = _STANDARD | words("axios chalk classnames express lodash moment prop-types react react-dom rxjs vue")
_GLOBAL = words("global globalThis window self process document Object Array String Promise Date Error")
_NAME = re.compile(r"(?:new |await |void |[!(])*([\w$]+)")


class JavaScriptImports(Imports):
    def read(self, source: Source, node: Node) -> Iterator[tuple[str, str]]:
        if node.type == "import_statement" and (module := source.field(node, "source")):
            clause = re.sub(r"\b(?:import|type|from)\b|[\w$*]+ as ", "", source.flat(node).partition(module)[0])
            yield from ((module[1:-1], name) for name in WORD.findall(clause) or [""])
        elif node.type == "call_expression" and (required := _REQUIRE.fullmatch(source.body, *node.byte_range)):
            holder = next((n for n in outward(node.parent) if n.type != "member_expression"), None)
            name = holder and source.field(holder, "name")
            yield from ((required[1].decode(errors="replace"), word) for word in (WORD.findall(name) if name else [""]))
        else:
            yield from super().read(source, node)

    def is_available(self, project: Project, path: str, source: Source, added: Import) -> bool:
        if added.module.startswith(".") or _package(added.module) in _STANDARD:
            return True
        return bool(project.holding((*CODE, "package.json"), added.module))

    def effect(self, project: Project, path: str, old: Source, new: Source, gone: Import) -> str:
        if gone.name in ("React", "h") and re.search(rb"</\w*>|/>", new.body):
            return "JSX may be compiled to use"
        still = re.search(rb"['\"]%b['\"]" % re.escape(gone.module).encode(), new.body)
        is_loaded = old.function_of(gone.node) and not still and _package(gone.module) not in _FOR_NAMES
        return "may work by being loaded" if is_loaded else ""

    def is_compiled_away(self, source: Source, statement: Node, names: list[str]) -> bool:
        return False

    def steps(self, project: Project, path: str, source: Source) -> Iterator[Step]:
        imported: set[str] = set()
        # `import` statements run first, wherever they stand.
        for statement in sorted(items(source.root), key=lambda each: not each.child_by_field_name("source")):
            is_import = source.grammar.is_import(statement) or statement.child_by_field_name("source")
            if not (is_import and (found := _LOADED.search(text := source.flat(statement)))):
                if kind := _work(source, statement, imported):
                    yield Step(kind, path, source.flat(statement)[:200])
                continue
            module, names = found[1], WORD.findall(text[: found.start()])[1:]
            imported.update(names)
            if self.is_compiled_away(source, statement, names):
                continue
            file = _file(project, path, module)
            yield Step("standard" if _package(module) in _STANDARD else "loads", file or module)
            if not found.start() and not (file and file.endswith(CODE)):
                yield Step("acts", module)
            elif not found.start() or not (file or _package(module) in _FOR_NAMES):
                yield Step("unknown", file or module)


class TypeScriptImports(JavaScriptImports):
    def is_compiled_away(self, source: Source, statement: Node, names: list[str]) -> bool:
        if statement.type != "import_statement" or not names:
            return False
        rest = source.body[: statement.start_byte] + source.body[statement.end_byte :]
        used = "|".join(re.escape(name) for name in names if name not in ("as", "type"))
        return names[0] == "type" or not re.search(rf"(?<![\w$])(?:{used})(?![\w$])".encode(), rest)


def _package(module: str) -> str:
    return re.split(r"[/:]", module)[0]


def _file(project: Project, path: str, module: str) -> str:
    if not module.startswith("."):
        return ""
    stem = posixpath.normpath(posixpath.join(posixpath.dirname(path), module))
    # TypeScript names a module by the file that it compiles to.
    stems = (stem, f"{stem}/index", re.sub(r"\.[cm]?jsx?$", "", stem))
    candidates = (each + suffix for each in stems for suffix in ("", *CODE))
    return next((each for each in candidates if each in project.paths), "")


def _work(source: Source, statement: Node, imported: set[str]) -> str:
    """Whether a statement `acts` on what other modules read, only `registers` something, or does neither."""
    if statement.type == "if_statement":
        body = statement.child_by_field_name("consequence") or statement.children[0]
        kinds = {_work(source, each, imported) for each in (items(body) if "block" in body.type else [body])}
        return "acts" if "acts" in kinds else max(kinds, default="")
    if statement.type != "expression_statement" or not (root := _NAME.match(text := source.flat(statement))):
        return ""
    node = items(statement)[0]
    if re.match(r"(?:Object\.\w+\()?(?:module\.)?exports\b|Object\.freeze\(", text):
        return ""
    if root[1] in imported or root[1] in _GLOBAL:
        return "acts"
    if node.type == "call_expression":
        return "registers" if node.children[0].type == "member_expression" else "acts"
    return ""
