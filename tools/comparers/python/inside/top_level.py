"""Judges what an edit changes outside function bodies: imports, constants, and which functions there are."""

from __future__ import annotations

import ast
import builtins
import types
from typing import Any, Iterable

from .freezing import Freezer, narrowed, written
from .outline import FUNCTIONS, Edit, Outline, Statement, form, head_of
from .places import is_standard
from .probes import is_quiet
from .project import Project, is_private, mentions
from .stand_ins import Unusable
from .verdicts import Differs, NeedsPerson

_IMPORTS = (ast.Import, ast.ImportFrom)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_WORK_BY_LOADING = ("this", "antigravity", "readline", "rlcompleter", "site", "encodings", "__future__")
_VARYING = frozenset(
    """open input eval exec globals locals vars now today utcnow id
    cwd home exists resolve read_text read_bytes is_file is_dir glob expanduser""".split()  # noqa: SIM905
)


def bound_by(node: Any) -> list[str]:
    if isinstance(node, _IMPORTS):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, (ast.ClassDef, *FUNCTIONS)):
        return [node.name]
    return [each.id for each in head_of(node) if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)]


def _imports(outline: Outline) -> list[tuple[str, str, str]]:
    """Of each name at the top: the module, what is taken from it, and the name that this binds."""
    return [
        ("." * node.level + (node.module or ""), alias.name, name)
        if isinstance(node, ast.ImportFrom)
        else (alias.name, "", name)
        for node in outline.tree.body
        if isinstance(node, _IMPORTS)
        for alias, name in zip(node.names, bound_by(node))
    ]


def _is_inert(module: str) -> bool:
    return not module.startswith(".") and is_standard(module) and module.partition(".")[0] not in _WORK_BY_LOADING


def _uses(outline: Outline, name: str) -> bool:
    """As a variable, or as the whole of a string, as in `__all__`."""
    nodes = ast.walk(outline.tree) if mentions(outline.text, name) else ()
    return any(name in (getattr(node, "id", None), getattr(node, "value", None)) for node in nodes)


class TopLevel:
    def __init__(self, project: Project, edit: Edit, module: types.ModuleType) -> None:
        self._project, self._edit, self._module = project, edit, module
        self.is_changed = bool(edit.gone or edit.come)
        self.new_constants: list[Statement] = []

    @property
    def only_adds(self) -> bool:
        """Whether each new statement binds only names that the old version lacks."""
        others = (each.node for each in self._edit.come if each not in self.new_constants)
        old = {name for each in self._edit.old.statements for name in bound_by(each.node)} if self.is_changed else set()
        return all(isinstance(node, _IMPORTS) and not old.intersection(bound_by(node)) for node in others)

    def check(self) -> None:
        """Raises unless loading each version once can tell whether they are the same."""
        edit = self._edit
        if self.is_changed:
            self._check_imports()
        for side, statements in ((edit.old, edit.gone), (edit.new, edit.come)):
            for statement in statements:
                if not (isinstance(statement.node, _IMPORTS) and len(statement.parents) == 1):
                    self._check_statement(side, statement)

    def _check_imports(self) -> None:
        edit = self._edit
        old, new = _imports(edit.old), _imports(edit.new)
        loaded = [[*dict.fromkeys(self._loads(side))] for side in (old, new)]
        if [each for each in loaded[1] if each in loaded[0]] != loaded[0]:
            raise NeedsPerson("It drops or moves an import that may work by being loaded")
        if edit.gone and _import_places(edit.old, loaded[0]) != _import_places(edit.new, loaded[0]):
            raise NeedsPerson("It moves an import past other statements")
        for module, taken, _ in sorted(set(old) - set(new)):
            if "." in module and not taken and f"{module}." in edit.new.text:
                raise NeedsPerson(f"It drops the import of `{module}`, which the code still names")
        for _, _, name in sorted(set(old) ^ set(new)):
            is_kept = all(any(each[2] == name for each in side) for side in (old, new))
            was_bound = any(each[2] == name for each in old)
            if name == "*" or (not is_kept and _uses(edit.new if was_bound else edit.old, name)):
                raise NeedsPerson(f"It changes what `{name}` means in the whole module")

    def _loads(self, imports: Iterable[tuple[str, str, str]]) -> Iterable[str]:
        for module, taken, name in imports:
            if not _is_inert(module):
                is_module = isinstance(vars(self._module).get(name), types.ModuleType)
                yield f"{module} {taken}" if taken and (is_module or module == "__future__") else module

    def _check_statement(self, side: Outline, statement: Statement) -> None:
        node, edit = statement.node, self._edit
        if isinstance(node, ast.Pass):
            return
        is_plain = isinstance(node, _ASSIGNMENTS) and all(isinstance(e, ast.ClassDef) for e in statement.parents[1:])
        if not is_plain or not self._is_fixed(side, node, set()):
            raise NeedsPerson(
                f"What `{side.quote(node)}` does as the module loads may depend on more than one load can show"
            )
        earlier = {
            name for each in edit.old.statements if _scope(each) == _scope(statement) for name in bound_by(each.node)
        }
        if side is edit.new and (fresh := set(bound_by(node)) - earlier):
            for name in fresh:
                self.require_unused(name, _scope(statement))
            self.new_constants.append(statement)

    def require_unused(self, name: str, classes: tuple[str, ...]) -> None:
        """A new name must hide nothing, and must not be one that other code looks for."""
        holder = self.holder(classes)
        if classes:
            family = [holder]
            for each in family:
                family += type.__subclasses__(each)
            is_taken = any(hasattr(each, name) for each in family) or f".{name}" in self._edit.old.text
            is_taken = (
                is_taken or type(holder).__module__ not in ("builtins", "abc") or "__dataclass_fields__" in vars(holder)
            )
        else:
            is_taken = name in vars(holder) or _uses(self._edit.old, name)
        if is_taken or name.endswith("__") or mentions(self._edit.new.text, name) < 2:
            raise NeedsPerson(f"Other code may notice the new name `{name}`")

    def require_same_state(self) -> None:
        """New functions run on the old module's variables, so one that they need in another form misleads them."""
        edit = self._edit
        old, new = (
            {name for each in side if isinstance(each.node, _ASSIGNMENTS) for name in bound_by(each.node)}
            for side in (edit.gone, edit.come)
        )
        code = "\n".join(line for _, each in edit.changed for line in edit.new.lines_of(each.node))
        if any(is_private(name) and mentions(code, name) for name in old & new):
            raise NeedsPerson("It changes a module's private variable together with the code that uses it")

    def holder(self, classes: tuple[str, ...]) -> Any:
        found: Any = self._module
        for name in classes:
            if not isinstance(found := vars(found).get(name), type):
                raise NeedsPerson(f"The class `{name}` is not there once its module has loaded")
        return found

    def _is_fixed(self, side: Outline, node: Any, visited: set[str]) -> bool:
        """Whether it gives the same on every machine and every day."""
        nodes = [
            each
            for part in (getattr(node, "targets", None) or [node.target]) + [node.value]
            if part
            for each in ast.walk(part)
        ]
        if any(
            isinstance(each, (ast.Lambda, ast.GeneratorExp)) or getattr(each, "attr", "") in _VARYING for each in nodes
        ):
            return False
        if any(
            isinstance(getattr(e, "ctx", None), ast.Store) and isinstance(e, (ast.Attribute, ast.Subscript))
            for e in nodes
        ):
            return False
        own = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        called = {getattr(each.func, "id", "") for each in nodes if isinstance(each, ast.Call)}
        names = {each.id for each in nodes if isinstance(each, ast.Name)} - own - visited
        return all(self._name_is_fixed(side, name, name in called, visited | names) for name in names)

    def _name_is_fixed(self, side: Outline, name: str, is_called: bool, visited: set[str]) -> bool:
        bindings = [each for each in side.statements if name in bound_by(each.node)]
        if not bindings:
            return (hasattr(builtins, name) and name not in _VARYING) or name == "__name__"
        node, parents, _ = bindings[0]
        if len(bindings) > 1 or not all(isinstance(each, ast.ClassDef) for each in parents[1:]):
            return False
        if isinstance(node, _IMPORTS):
            origins = [module for module, _, bound in _imports(side) if bound == name]
            is_definition = callable(vars(self._module).get(name)) and not is_called
            return is_definition or all(_is_inert(each) and is_quiet(each) for each in origins)
        if isinstance(node, (ast.ClassDef, *FUNCTIONS)):
            return not is_called
        return isinstance(node, _ASSIGNMENTS) and self._is_fixed(side, node, visited)

    def compare(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        """The namespaces that the two versions leave."""
        changed = {(_scope(e), name) for e in (*self._edit.gone, *self._edit.come) for name in bound_by(e.node)}
        imported = {each[2] for side in (self._edit.old, self._edit.new) for each in _imports(side)}
        # What is computed from a changed name may differ too, and two names may have been one object.
        wanted = {
            (_scope(e), n)
            for e in self._edit.old.statements
            if isinstance(e.node, _ASSIGNMENTS)
            for n in bound_by(e.node)
        }
        wanted = wanted if any(name not in imported for _, name in changed) else set()
        freezers = Freezer(limit=200_000), Freezer(limit=200_000)
        for classes, name in sorted(changed | wanted):
            before, after = (_member(side, classes, name) for side in (old, new))
            if before is _ABSENT or before is after or (after is _ABSENT and name in imported):
                continue
            label = ".".join((*classes, name))
            if after is _ABSENT or name in imported:
                raise NeedsPerson(f"It removes or rebinds `{label}`, which other code may use")
            try:
                frozen = [freezer.freeze(value) for freezer, value in zip(freezers, (before, after))]
            except (Unusable, RecursionError):
                raise NeedsPerson(f"`{label}` is too large to compare") from None
            if frozen[0] != frozen[1]:
                if (classes, name) not in changed:
                    raise NeedsPerson(f"`{label}` is not the same after each load of the module")
                label, *values = narrowed(label, *frozen)
                raise Differs(f"{self._module.__name__}.{label}", *map(written, values))
        if types_of(self._edit.gone) != types_of([e for e in self._edit.come if e not in self.new_constants]):
            raise NeedsPerson("It changes an annotation that the program may read")


def types_of(statements: Iterable[Statement]) -> list[Any]:
    return [form(each.node.annotation) for each in statements if isinstance(each.node, ast.AnnAssign)]


_ABSENT = object()


def _member(scope: Any, classes: tuple[str, ...], name: str) -> Any:
    for each in classes:
        scope = getattr(scope.get(each), "__dict__", {})
    return scope.get(name, _ABSENT)


def _scope(statement: Statement) -> tuple[str, ...]:
    return tuple(each.name for each in statement.parents if isinstance(each, ast.ClassDef))


def _import_places(outline: Outline, loaded: list[str]) -> dict[str, int]:
    """For each module, how many statements that may have effects come before it."""
    modules, found, count = {each.partition(" ")[0] for each in loaded}, {}, 0
    for node in outline.tree.body:
        if isinstance(node, ast.ImportFrom):
            found.setdefault("." * node.level + (node.module or ""), count)
        elif isinstance(node, ast.Import):
            found.update({alias.name: count for alias in node.names if alias.name not in found})
        else:
            count += any(
                isinstance(each, (ast.Call, ast.Subscript, ast.ClassDef)) for each in (node, *head_of(node))
            ) or hasattr(node, "orelse")
    return {module: place for module, place in found.items() if module in modules}
