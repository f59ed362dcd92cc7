"""Reports a changed name or signature that code in other files can use."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..languages.source import Source
from .case import Case
from .edit import quote
from .tokens import Stretch, touches, tree_tokens, words

_MEMBERS = words(
    "variable_declarator field_definition public_field_definition method_signature abstract_method_signature"
    " property_signature function_signature type_alias_declaration enum_constant enum_member_declaration"
    " enum_assignment delegate_declaration field_declaration method_elem const_spec var_spec export_specifier"
)
_ASSIGNMENTS = words("assignment assignment_expression")
_MODIFIERS = words("public protected internal static final sealed readonly abstract virtual const async")
_BINDING_DECORATOR = re.compile(r"@(?:staticmethod|classmethod|property)\b")
# In these languages, assigning a field declares it.
_OWN_FIELD = re.compile(rb"\b(?:self|this)\.([A-Za-z]\w*) *(?::[^=\n]+)?=(?!=)")
_IS_MODULE = re.compile(rb"^\s*(?:import|export)\b|\brequire\(|\bmodule\.exports\b|\bexports\.", re.MULTILINE)
_SIGNATURE_PARTS = (
    "receiver",
    "type_parameters",
    "parameters",
    "type",
    "returns",
    "result",
    "superclass",
    "interfaces",
)


def changed_surface(case: Case) -> Iterator[str]:
    old, new = case.old.source, case.new.source
    if old is None or new is None:
        return
    # One byte wider, so that a declaration counts when a line next to it is added or removed.
    before, after = (
        set(_surface(source, [(start - 1, end + 1) for start, end in side.stretches]))
        for source, side in ((old, case.old), (new, case.new))
    )
    if before - after:
        after = set(_surface(new, [(0, len(new.body))]))
    for name, _ in sorted(before - after):
        verb = "changes the signature of" if any(name == other for other, _ in after) else "removes or renames"
        yield f"{verb} {quote(name)}, which other code can use"
    if case.edit.language in ("python", "javascript"):
        for name in dict.fromkeys(_OWN_FIELD.findall(b"".join(old.lines[n - 1] for n in sorted(case.old.changed)))):
            if not re.search(rb"\.%b\b" % name, new.body):
                yield f"removes or renames {quote(name.decode())}, which other code can use"


def _surface(source: Source, stretches: Sequence[Stretch]) -> Iterator[tuple[str, str]]:
    """The name and signature of each declaration outside functions that is not private."""
    language = source.language
    pending = [(source.root, "")]
    while pending:
        node, prefix = pending.pop()
        is_function, is_class = node.type in language.functions, node.type in language.classes
        if is_function or is_class or node.type in _MEMBERS or node.type in _ASSIGNMENTS:
            name = _name(source, node)
            if name and not _is_private(source, node, name, prefix):
                yield prefix + name, _signature(source, node)
            elif is_class or node.type == "variable_declarator":
                continue
            prefix += name + "." if is_class else ""
        if not is_function and node.type not in ("static_initializer", "global_statement", "lambda"):
            pending += ((c, prefix) for c in node.named_children if touches(stretches, c.start_byte, c.end_byte))


def _name(source: Source, node: Node) -> str:
    if node.type in _ASSIGNMENTS:
        target = _text(source, node, "left")
        python = source.language.name == "python"
        return target if (target.isidentifier() if python else re.search(r"exports\b|\.prototype\.", target)) else ""
    if node.type in source.language.functions:
        return source.name_of(node)
    return _text(source, node, "alias") or _text(source, node, "name") or _text(source, node, "property")


def _is_private(source: Source, node: Node, name: str, prefix: str) -> bool:
    match source.language.name:
        case "python":
            return name == "_" or (bool(prefix) and name.startswith("__") and not name.endswith("__"))
        case "java":
            return "private" in _modifiers(source, node)
        case "csharp":
            implicit = not prefix or node.type == "enum_member_declaration" or _in_interface(node)
            return not implicit and _modifiers(source, node).isdisjoint(("public", "protected", "internal"))
        case "go":
            return name == "_"
        case _:
            if prefix or "." in name or node.type in ("method_definition", "export_specifier"):
                return name.startswith("#") or "private" in _modifiers(source, node)
            return not _is_exported(source, node, name)


def _is_exported(source: Source, node: Node, name: str) -> bool:
    """Everything at the top of a script is global. A module shows only what it exports."""
    statement = node
    while statement.parent and statement.parent.parent:
        statement = statement.parent
        if statement.type == "statement_block" or statement.type.startswith("for_"):
            return False
    if re.match(r"export\b|(?:module\.)?exports\b", source.text(statement)) or not _IS_MODULE.search(source.body):
        return True
    exported = rf"(?:\bexports\b[\w.]*\s*=|\bexport(?: default)?)\s*(?:\{{[^}}]*)?(?<![\w$]){re.escape(name)}(?![\w$])"
    return bool(re.search(exported.encode(), source.body))


def _signature(source: Source, node: Node) -> str:
    language = source.language.name
    if language == "python":
        return _python_signature(source, node)
    if language == "javascript":
        parameters = node.child_by_field_name("parameters")
        return str(len(_parameters(parameters)) if parameters else int(bool(node.child_by_field_name("parameter"))))
    holder = node.parent if node.type == "variable_declarator" and node.parent else node
    parts = [part for part in map(holder.child_by_field_name, _SIGNATURE_PARTS) if part]
    if node.type == "type_spec":
        parts = []
    parts += [child for child in node.named_children if child.type in ("throws", "base_list", "class_heritage")]
    tokens = [token for part in parts for token in tree_tokens(source, [part.byte_range])]
    # Only C# callers can name a parameter.
    shown = [t.text for t in tokens if t.role != "comment" and (t.role != "name" or language == "csharp")]
    modifiers = set[str]() if _in_interface(node) or language == "typescript" else _modifiers(source, node) & _MODIFIERS
    return " ".join([*sorted(modifiers), *(text for text in shown if text not in ("final", "readonly"))])


def _python_signature(source: Source, node: Node) -> str:
    """Annotations, and the values of defaults, do not change how a function is called."""
    if (value := node.child_by_field_name("right")) and value.type == "lambda":
        node = value
    if node.type == "assignment":
        exported = _text(source, node, "left") == "__all__"
        return " ".join(sorted(re.findall(r"\w+", _text(source, node, "right")))) if exported else ""
    listed = _parameters(node.child_by_field_name("parameters") or node.child_by_field_name("superclasses"))
    if node.type == "class_definition":
        return " ".join(base for base in ("".join(source.text(n).split()) for n in listed) if base != "object")
    names = [re.split(r"[\s:=]", source.text(n))[0] + ("=" if "default" in n.type else "") for n in listed]
    head = source.body[node.parent.start_byte : node.start_byte] if node.parent else b""
    decorated = node.parent is not None and node.parent.type == "decorated_definition"
    return " ".join([*_BINDING_DECORATOR.findall(head.decode(errors="replace") if decorated else ""), *names])


def _parameters(parameters: Node | None) -> list[Node]:
    return [node for node in parameters.named_children if not node.is_extra] if parameters else []


def _modifiers(source: Source, node: Node) -> set[str]:
    while node.parent and node.type in ("variable_declarator", "variable_declaration"):
        node = node.parent
    return {word for child in node.children if "modifier" in child.type for word in source.text(child).split()}


def _in_interface(node: Node) -> bool:
    member = node.parent if node.type == "variable_declarator" else node
    holder = member and member.parent and member.parent.parent
    return holder is not None and holder.type == "interface_declaration"


def _text(source: Source, node: Node, field: str) -> str:
    child = node.child_by_field_name(field)
    return source.text(child) if child else ""
