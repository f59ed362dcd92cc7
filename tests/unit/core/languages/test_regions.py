import pytest

from sonarremedy.core.languages.regions import definitions, imports_region, region_for
from sonarremedy.core.text.span import Span


def shown(path, text, needle):
    """The first and last line shown for a finding on `needle`."""
    before = text[: text.index(needle)]
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2])
    region = region_for(path, text.encode(), Span(line, line, column, column + len(needle)))
    return region[0], region[-1]


def filler(count, line="    a = 1\n"):
    return line * count


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "x = 1\n@cache\ndef f():\n    a = 1\n    return HERE\ny = 2\n", (2, 5)),
        ("a.js", "a();\nrun(1,\n  function () {\n  HERE();\n});\nb();\n", (2, 5)),
        ("a.js", "a();\nfunction f() {\n  b();\n  return c.map(x => HERE);\n}\n", (2, 5)),
        ("a.ts", "class A {\n  b = 1;\n  @log\n  f() {\n    HERE();\n  }\n}\n", (3, 6)),
        ("a.tsx", "a();\nexport const A = () => {\n  return <b>{HERE}</b>;\n};\n", (2, 4)),
        ("A.java", "class A {\n  int b;\n  @Override\n  void f() {\n    HERE();\n  }\n}\n", (3, 6)),
        ("A.cs", "class A {\n  int b;\n  [Fact]\n  void F()\n  {\n    HERE();\n  }\n}\n", (3, 7)),
        ("a.go", "package a\n\nfunc f() {\n\tHERE()\n}\n\nvar b = 1\n", (3, 5)),
    ],
)
def test_a_short_function_is_shown_whole(path, text, expected):
    assert shown(path, text, "HERE") == expected


@pytest.mark.parametrize("size", [40, 4000])
def test_a_long_function_gives_the_largest_short_statement(size):
    text = "def f():\n    for a in b:\n        if a:\n            HERE()\n" + filler(size)
    assert shown("a.py", text, "HERE") == (2, 4)
    text = "package a\nfunc f() {\n\tfor {\n\t\tHERE()\n\t}\n" + filler(size) + "}\n"
    assert shown("a.go", text, "HERE") == (3, 5)


def test_a_statement_in_a_long_switch_case_stands_alone():
    text = "switch (a) {\n  case 1:\n    HERE();\n" + filler(40, "    b();\n") + "}\n"
    assert shown("a.js", text, "HERE") == (3, 3)


def test_an_else_if_comes_with_its_if():
    text = "function f() {\n  if (a) {\n" + filler(40, "    b();\n") + "  } else if (HERE) {\n  }\n}\n"
    assert shown("a.js", text, "HERE") == (2, 44)


def test_a_header_finding_gets_the_whole_function_up_to_a_limit():
    assert shown("a.py", "@cache\ndef f(HERE):\n" + filler(200), "HERE") == (1, 202)
    assert shown("a.py", "@cache\ndef f(HERE):\n" + filler(400), "HERE") == (1, 10)


def test_a_large_class_gives_its_header():
    assert shown("a.py", "@final\nclass HERE(\n    Base,\n):\n    # why\n" + filler(50), "HERE") == (1, 4)
    assert shown("A.cs", "class HERE\n{\n" + filler(50, "  int a;\n") + "}\n", "HERE") == (1, 2)
    assert shown("a.py", "class HERE:\n" + filler(3), "HERE") == (1, 4)


def test_a_comment_comes_with_its_neighbour():
    assert shown("a.py", "a = 1\n# one\n# HERE\nb = (\n    2\n)\nc = 3\n", "HERE") == (2, 6)
    assert shown("a.py", "a = 1\nb = 2  # HERE\nc = 3\n", "HERE") == (2, 2)
    assert shown("a.py", "def f():\n    # HERE\n" + filler(50), "HERE") == (2, 3)
    assert shown("a.js", "a();\nb();\n// HERE\n", "HERE") == (2, 3)


def test_a_span_over_several_statements_gives_them_all():
    assert region_for("a.py", ("def f():\n" + filler(400)).encode(), Span(10, 12)) == range(10, 13)


@pytest.mark.parametrize(("path", "line"), [("a.rb", "HERE\n"), ("a.py", "def HERE(:\n")])
def test_without_syntax_there_is_a_window(path, line):
    assert shown(path, filler(20, "a = 1\n") + line + filler(20, "a = 1\n"), "HERE") == (13, 29)


def test_a_region_stays_in_the_file():
    assert region_for("a.py", b"a = 1\n" * 90, None) == range(1, 41)
    assert region_for("a.py", b"a = 1\n", None) == range(1, 2)
    assert region_for("a.py", b"a = 1\nb = 2", Span(7, 9)) == range(2, 3)
    assert region_for("a.py", b"", Span(1, 1)) == range(1, 2)


@pytest.mark.parametrize(
    ("path", "text", "start", "stop"),
    [
        ("a.py", '"""Doc."""\nimport a\n# why\nfrom b import (\n    c,\n)\nd = 1\nimport e\n', 2, 7),
        ("a.py", "import a\n" * 50, 21, 51),
        ("a.js", "'use strict';\nvar a = require('a');\nconst { b } = require('b');\nrun();\n", 2, 4),
        ("A.java", "package a;\n\nimport b.C;\nclass A {}\n", 3, 4),
        ("A.cs", "namespace A;\nusing B;\nclass C {}\n", 2, 3),
        ("A.cs", "namespace A\n{\n  using B;\n  class C {}\n}\n", 3, 4),
        ("a.go", 'package a\nimport (\n\t"b"\n)\n', 2, 5),
        ("a.py", '#!/usr/bin/python\n# Licence\n"""Doc."""\na = 1\n', 4, 4),
        ("a.py", "#!/usr/bin/python\na = 1\n", 2, 2),
        ("a.js", "// Licence\n// text\n\n/** About f. */\nfunction f() {}\n", 3, 3),
        ("a.js", "/** About f. */\nfunction f() {}\n", 1, 1),
        ("a.go", "// Package a.\npackage a\n\nfunc f() {}\n", 3, 3),
        ("a.rb", "require 'a'\n", 0, 0),
    ],
)
def test_imports_or_their_place(path, text, start, stop):
    region = imports_region(path, text.encode())
    assert (region.start, region.stop) == (start, stop)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "it = 1\n@cache\ndef it():\n    it = 2\n", [range(1, 2), range(2, 5)]),
        ("a.py", "class A:\n    def __init__(self):\n        self.it = 1\n", [range(3, 4)]),
        ("a.py", "class it:\n" + filler(200), [range(1, 81)]),
        ("a.js", "const it = () => {\n};\nA.prototype.it = function () {};\nit();\n", [range(1, 3), range(3, 4)]),
        ("a.ts", "type it = 1;\nclass A {\n  it = 2;\n}\n", [range(1, 2), range(3, 4)]),
        ("A.java", "class A {\n  int b, it;\n  void f() { int it; }\n}\n", [range(2, 3)]),
        ("A.cs", "class A {\n  const int it = 1;\n  int it { get; }\n}\n", [range(2, 3), range(3, 4)]),
        ("a.go", "package a\nconst it = 1\ntype A struct {\n\tit int\n}\n", [range(2, 3), range(4, 5)]),
        ("a.rb", "def it; end\n", []),
    ],
)
def test_definitions(path, text, expected):
    assert definitions(path, text.encode(), "it") == expected
