"""The languages whose syntax is understood, and their grammars' names for things."""

from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath

import tree_sitter


@dataclass(frozen=True)
class Language:
    name: str
    grammar: tuple[str, str]
    """The grammar's module and function."""
    functions: frozenset[str]
    classes: frozenset[str]
    blocks: frozenset[str]
    """Nodes whose named children are statements or members."""
    imports: frozenset[str]
    comments: frozenset[str]


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


PYTHON = Language(
    "python",
    ("tree_sitter_python", "language"),
    functions=kinds("function_definition"),
    classes=kinds("class_definition"),
    blocks=kinds("module block"),
    imports=kinds("import_statement import_from_statement future_import_statement"),
    comments=kinds("comment"),
)
JAVASCRIPT = Language(
    "javascript",
    ("tree_sitter_javascript", "language"),
    functions=kinds(
        "function_declaration function_expression generator_function_declaration generator_function"
        " arrow_function method_definition"
    ),
    classes=kinds("class_declaration class abstract_class_declaration interface_declaration enum_declaration"),
    blocks=kinds("program statement_block class_body interface_body switch_body"),
    imports=kinds("import_statement"),
    comments=kinds("comment"),
)
TYPESCRIPT = replace(JAVASCRIPT, name="typescript", grammar=("tree_sitter_typescript", "language_typescript"))
TSX = replace(TYPESCRIPT, grammar=("tree_sitter_typescript", "language_tsx"))
JAVA = Language(
    "java",
    ("tree_sitter_java", "language"),
    functions=kinds("method_declaration constructor_declaration compact_constructor_declaration"),
    classes=kinds(
        "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration"
    ),
    blocks=kinds("program block constructor_body class_body interface_body enum_body_declarations switch_block"),
    imports=kinds("import_declaration"),
    comments=kinds("line_comment block_comment"),
)
CSHARP = Language(
    "csharp",
    ("tree_sitter_c_sharp", "language"),
    functions=kinds(
        "method_declaration constructor_declaration destructor_declaration operator_declaration"
        " conversion_operator_declaration local_function_statement property_declaration indexer_declaration"
    ),
    classes=kinds("class_declaration struct_declaration interface_declaration record_declaration enum_declaration"),
    blocks=kinds("compilation_unit block declaration_list switch_body"),
    imports=kinds("using_directive"),
    comments=kinds("comment"),
)
GO = Language(
    "go",
    ("tree_sitter_go", "language"),
    functions=kinds("function_declaration method_declaration func_literal"),
    classes=kinds("type_spec"),
    blocks=kinds("source_file statement_list"),
    imports=kinds("import_declaration"),
    comments=kinds("comment"),
)

_BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": TSX,
    ".java": JAVA,
    ".cs": CSHARP,
    ".go": GO,
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())


@cache
def parser_for(language: Language) -> tree_sitter.Parser:
    module, function = language.grammar
    capsule: object = getattr(import_module(module), function)()
    return tree_sitter.Parser(tree_sitter.Language(capsule))  # pyright: ignore[reportDeprecated]
