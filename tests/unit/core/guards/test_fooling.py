"""Edits after which Sonar calls a finding fixed."""

import pytest

from support.guarding import edit, verdict

OPPOSITE = 'python:S1940 Use the opposite operator ("!=") instead.'


@pytest.mark.parametrize("new", ["# later: handle refunds", "# to do: handle refunds", ""])
def test_a_reworded_or_deleted_todo_is_parked(new):
    diff = f"- «# todo: handle refunds»\n+ {new}\n| total = 1"
    assert "answers a reminder" in verdict(edit("a.py", "python:S1135 Complete the task", diff))


def test_a_todo_cannot_be_reworded_beside_another_fix():
    diff = "- # todo: handle refunds\n- y = «not 1 == 2»\n+ # later: handle refunds\n+ y = 1 != 2"
    assert verdict(edit("a.py", OPPOSITE, diff)).startswith("refused by comments")


@pytest.mark.parametrize("origin", ["model", "analyzer"])
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = (1)", "x = (1"),
        ("a.py", "x = 1", "return 1"),
        ("a.py", "print(1)", "print 1"),
        ("a.js", "function f() { g(); }", "function f() { g();"),
        ("a.ts", "let x: number = 1;", "let x: = 1;"),
        ("a.tsx", "const a = <b>x</b>;", "const a = <b>x;"),
        ("A.java", "class A { int x = 1; }", "class A { int x = 1 }"),
        ("A.cs", "class A { int x = 1; }", "class A { int x = 1;"),
        ("a.go", "package a; func f() {}", "package a; func f() {"),
        ("a.json", '{"a": 1}', '{"a": 1,}'),
        ("a.yml", "a: [1]", "a: [1"),
        ("a.toml", "a = 1", "a ="),
        ("pom.xml", "<a><b/></a>", "<a><b></a>"),
    ],
)
def test_a_file_that_no_longer_parses_is_refused(path, old, new, origin):
    assert verdict(edit(path, "X1 Wrong", f"- «{old}»\n+ {new}", origin=origin)).startswith("refused by syntax")


def test_an_error_that_was_there_does_not_block_a_fix_elsewhere():
    diff = "| function f() { g(1 2); }\n|\n| function h() {\n-   «var x = 1;»\n+   let x = 1;\n| }"
    assert verdict(edit("a.js", "no-var Unexpected var", diff)) == "clean"
