from dataclasses import replace

import pytest

from support.guarding import edit, verdict

EXISTING = "| from shop import total\n|\n| def test_empty():\n|     assert total([]) == 0\n"
IDENTITY = ("a.py", "E711 Comparison to `None`", "- y = 1 == «None»\n+ y = 1 is None")


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("tests/test_shop.py", EXISTING + "+\n+ def test_one():\n+     assert total([1]) == 1"),
        ("tests/test_new.py", "+ from shop import total\n+ def test_one():\n+     assert total([1]) == 1"),
        ("tests/test_shop.py", "- from shop import a\n+ from shop import a, b\n+ def test_b():\n+     assert b() == 1"),
        ("tests/test_shop.py", EXISTING + "+ def test_one(mock):\n+     total(mock)\n+     mock.assert_called_once()"),
        ("a.spec.ts", "+ it('adds', () => {\n+   expect(total([1])).toBe(1);\n+ });"),
        ("ATest.java", "| class ATest {\n+ @Test\n+ void testAdds() {\n+ assertEquals(1, total(1));\n+ }\n| }"),
        ("ATests.cs", "| class A {\n+ [Theory]\n+ [InlineData(1)]\n+ void B(int n) { Assert.Equal(n, F(n)); }\n| }"),
        ("a_test.go", '| package a\n+ func TestA(t *testing.T) {\n+ if f() != 1 { t.Errorf("f") }\n+ }'),
    ],
)
def test_a_coverage_job_may_add_tests(path, diff):
    assert verdict(edit(path, "coverage Not covered", diff, job_kind="coverage")) == "clean"


@pytest.mark.parametrize(
    ("path", "diff", "reason"),
    [
        ("shop.py", "+ def test_one():\n+     assert 1 + 1 == 2", "is not a test file"),
        ("tests/test_a.py", EXISTING + "+ def test_one():\n+     total([1])", "asserts nothing"),
        ("a.test.js", "+ it('a', () => { f(); });\n+ it('b', () => { expect(f()).toBe(1); });", "asserts nothing"),
        ("ATests.cs", "| class A {\n+ [Fact] public void B() { F(); }\n| }", "asserts nothing"),
        ("ATest.java", "| class A {\n+ @Test void b() { f(); }\n| }", "asserts nothing"),
        ("tests/test_a.py", EXISTING + "+ def test_one():\n+     assert True", "always true"),
        ("tests/test_a.py", EXISTING + "+ x = 1", "adds no test"),
        ("tests/test_a.py", EXISTING + "+ def test_empty():\n+     assert total([1]) == 1", "hides"),
        ("tests/test_a.py", "- x = 1\n+ x = 2\n+ def test_one():\n+     assert x == 2", "changes the existing line"),
        ("tests/test_a.py", EXISTING + "+ def test_one():  # pragma: no cover\n+     assert total(1)", "suppression"),
    ],
)
def test_a_coverage_job_may_do_nothing_else(path, diff, reason):
    result = verdict(edit(path, "coverage Not covered", diff, job_kind="coverage"))
    assert result.startswith("refused") and reason in result


DUPLICATES = """
    + def _settle(order, rate):
    +     # Rounded once.
    +     order.total = round(order.net * rate, 2)
    +     order.save()
    +
    | def retail(order):
    -     «# Rounded once.
    -     order.total = round(order.net * 1.2, 2)
    -     order.save()»
    +     _settle(order, 1.2)
    |
    | def trade(order):
    -     «# Rounded once.
    -     order.total = round(order.net * 1.1, 2)
    -     order.save()»
    +     _settle(order, 1.1)
"""


def test_a_duplication_job_may_merge_copies():
    assert verdict(edit("a.py", "common-py:DuplicatedBlocks 2 blocks", DUPLICATES, job_kind="duplication")) == "clean"


def test_a_copys_comment_may_go_but_is_a_risk_unless_the_other_file_keeps_it():
    diff = "+ from b import total\n| def f(xs):\n-     # In cents.\n-     «return sum(xs)»\n+     return total(xs)"
    for siblings, risky in ((b"", True), (b"def total(xs):\n    # In cents.\n    return sum(xs)\n", False)):
        said = verdict(edit("a.py", "common-py:DuplicatedBlocks 2", diff, job_kind="duplication", siblings=siblings))
        assert not said.startswith("refused") and ("drops the comment" in said) == risky


def test_a_bug_fix_may_change_behaviour():
    diff = "| def mean(xs):\n-     # Never empty.\n+     if not xs:\n+         return 0\n|     return sum(xs) / len(xs)"
    change = edit("a.py", "bug The mean of nothing fails", diff, job_kind="bugfix")
    assert verdict(change).startswith("risky: drops the comment `# Never empty.`")
    assert verdict(replace(change, before=change.before.replace(b"    # Never empty.\n", b""))) == "clean"


@pytest.mark.parametrize(
    ("path", "diff", "expected"),
    [
        ("tests/test_a.py", "| def test_a(f):\n|     f()\n-     assert f() == 1", "refused by tests"),
        ("tests/test_a.py", "| def test_a(f):\n-     assert f() == 1\n+     assert f() == 2", "changes the assertion"),
        ("a.py", "- x = 1\n+ x = 2  # noqa", "refused by suppression"),
        ("a.py", "- def f(a):\n+ def f(a, b):\n|     return a", "changes the signature of `f`"),
    ],
)
def test_a_bug_fix_is_still_guarded(path, diff, expected):
    assert expected in verdict(edit(path, "bug It fails", diff, job_kind="bugfix"))


@pytest.mark.parametrize("origin", ["analyzer", "analyzer_unsafe", "model", "agent"])
def test_a_security_fix_is_parked_whatever_its_origin(origin):
    change = edit(*IDENTITY, origin=origin)
    assert verdict(change) == "clean"
    security = replace(change, findings=(replace(change.findings[0], kind="security"),))
    assert verdict(security) == "risky: is a security fix"


def test_low_confidence_is_parked():
    assert verdict(edit(*IDENTITY, confidence=0.4)).startswith("risky: has low confidence (0.4)")
    assert verdict(edit(*IDENTITY, confidence=0.7)) == "clean"
