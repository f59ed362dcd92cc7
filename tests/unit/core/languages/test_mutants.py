import pytest

from sonarremedy.core.languages import parse
from sonarremedy.core.languages.mutants import mutants


@pytest.mark.parametrize(
    ("path", "before", "line", "after", "broken"),
    [
        ("a.py", "def f(a):\n    ", "return a + 1", "\n", ["return None", "return a - 1"]),
        ("a.py", "def f(a):\n    ", "raise E('no')", "\n", ["raise E('no~')", "pass"]),
        ("a.py", "def f(a):\n    ", "b = a", "\n    return b\n", []),
        ("a.py", "def f(a):\n    ", "while a < 3:", "\n        a += 1\n", []),
        ("a.js", "function f(a) {\n", "a.push(true);", "\n}", ["a.push(false);", "{}"]),
        ("a.ts", "function f(a: number) {\n", "return a * 2;", "\n}", ["return undefined as never;", "return a + 2;"]),
        ("A.java", "class A { boolean f(int a) {\n", "return a > 1;", "\n}}", ["return false;", "return a <= 1;"]),
        ("A.java", "class A { String f(String a) {\n", 'return a + "x";', "\n}}", ["return null;", 'return a + "x~";']),
        ("A.cs", "class A { int F(int a) {\n", "return 4;", "\n}}", ["return default!;", "return 5;"]),
        ("a.go", "package a; func f(a int) bool {\n", "return a == 1", "\n}", ["return a != 1"]),
    ],
)
def test_only_the_chosen_line_is_broken_and_it_still_parses(path, before, line, after, broken):
    versions = mutants(path, (before + line + after).encode(), {2})
    assert versions == [(before + each + after).encode() for each in broken]
    assert not any(parse(path, version).root.has_error for version in versions)
