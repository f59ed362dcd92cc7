"""Makes the project's modules loadable as CommonJS, so that each version of the code can have its own copies."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from tree_sitter import Node

from ....core.languages.grammar import items
from ....core.languages.source import descendants
from ..lab import Lab
from .scopes import bound_by
from .syntax import Rewrite, has, part, string_value, text, tree_of

_SPECIFIER = re.compile(rb"""\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']""")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_ALIAS = re.compile(r'"([^"*]*)(\*?)"\s*:\s*\[\s*"([^"*]*)\*?"')
_MOST_MODULES = 400


class Imports:
    """Resolves what the project's files import from one another. Node resolves everything else."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._paths = set(lab.paths)
        self._aliases: dict[str, list[tuple[str, str]]] = {}

    def of(self, path: str, body: bytes) -> dict[str, str]:
        specifiers = {found.decode(errors="replace") for found in _SPECIFIER.findall(body)}
        return {each: target for each in sorted(specifiers) if (target := self._resolve(path, each))}

    def closure(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """These files and the nearest of those that they import, directly or not."""
        found, queue = dict(files), list(files)
        for path in queue:
            for target in self.of(path, found[path]).values():
                if target not in found and len(found) < _MOST_MODULES:
                    found[target] = self._lab.worktree.read(target) or b""
                    queue.append(target)
        return found

    def _resolve(self, path: str, specifier: str) -> str:
        folder = posixpath.dirname(path)
        aliased = (
            to + specifier[len(alias) :] for alias, to in self._aliases_in(folder) if specifier.startswith(alias)
        )
        for written in [posixpath.join(folder, specifier)] if specifier.startswith(".") else aliased:
            base = posixpath.normpath(written)
            typed = re.sub(r"\.([cm]?)js(x?)$", r".\1ts\2", base)
            stems = (base, posixpath.normpath(f"{base}/index"))
            for each in (base, typed, f"{typed}x", *(stem + suffix for stem in stems for suffix in _SUFFIXES)):
                if each in self._paths and each.endswith(_SUFFIXES):
                    return each
        return ""

    def _aliases_in(self, folder: str) -> list[tuple[str, str]]:
        """The `paths` and `baseUrl` of the `tsconfig.json` files above a folder."""
        if folder not in self._aliases:
            settings = (self._lab.worktree.read(posixpath.join(folder, "tsconfig.json")) or b"").decode(
                errors="replace"
            )
            base_url = re.search(r'"baseUrl"\s*:\s*"([^"]*)"', settings)
            base = posixpath.join(folder, base_url[1] if base_url else ".")
            listed = re.search(r'"paths"\s*:\s*\{[^}]*', settings)
            own = [(alias, f"{base}/{to}") for alias, _, to in _ALIAS.findall(listed[0] if listed else "")]
            above = self._aliases_in(posixpath.dirname(folder)) if folder else []
            self._aliases[folder] = [*own, *([("", f"{base}/")] if base_url else []), *above]
        return self._aliases[folder]


@lru_cache(maxsize=1024)
def loadable(body: bytes) -> str:
    """The body of a function that runs the module. `static/loader.cjs` gives it `__module`."""
    body = re.sub(rb"\A#!", b"//", body)
    root = tree_of("module.js", body) if re.search(rb"\b(?:import|export)\b", body) else None
    statements = [each for each in items(root) if each.type in {"import_statement", "export_statement"}]
    if not root or not statements:
        return body.decode(errors="replace")
    rewrite, exports, imports = Rewrite(body), list[str](), list[str]()
    for node in statements:
        declared = part(node, "declaration", "value")
        if declared:
            exports += _exported(node, declared)
            names_it = "const __default =" if part(node, "value") else ""
            rewrite.replace(node.start_byte, declared.start_byte, f";{names_it} ")
            rewrite.insert(node.end_byte, ";")
        else:
            (imports if part(node, "source") else exports).append(_linked(node))
            rewrite.replace(node.start_byte, node.end_byte, ";")
    for node in descendants(root):
        if node.type == "meta_property" and text(node).startswith("import"):
            rewrite.replace(node.start_byte, node.end_byte, "__module.meta")
    # Through `with`, imported names stay live, as they must for modules that import each other.
    code = "".join([*exports, *imports, "\n", rewrite.result().decode(errors="replace")])
    return f"with (__module.open()) (function () {{ 'use strict'; {code}\n}})();"


def _exported(statement: Node, declared: Node) -> Iterator[str]:
    declarators = items(declared) if declared.type in {"variable_declaration", "lexical_declaration"} else [declared]
    names = [text(name) for each in declarators for name in bound_by(part(each, "name"))]
    for name in ["__default"] if part(statement, "value") else names:
        yield f"__module.give({json.dumps('default' if has(statement, 'default') else name)}, () => {name});"


def _linked(statement: Node) -> str:
    names: dict[str, str] = {}
    for node in descendants(statement):
        if node.type in {"import_specifier", "export_specifier"}:
            names[_name(part(node, "alias", "name"))] = _name(part(node, "name"))
        elif node.type in {"namespace_import", "namespace_export"}:
            names[_name(node.children[-1])] = "*"
        elif node.type == "identifier" and node.parent and node.parent.type == "import_clause":
            names[text(node)] = "default"
    if not (source := part(statement, "source")):
        return "".join(f"__module.give({json.dumps(name)}, () => {local});" for name, local in names.items())
    verb = "take" if statement.type == "import_statement" else "passAll" if has(statement, "*") else "pass"
    return f"__module.{verb}({text(source)}, {json.dumps(names)});"


def _name(node: Node | None) -> str:
    return string_value(node) if node and node.type == "string" else text(node)
