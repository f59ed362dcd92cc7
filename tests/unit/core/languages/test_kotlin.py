import pytest

from sonarremedy.core.guards.effects import new_effect
from sonarremedy.core.languages.regions import definitions, imports_region, region_for
from sonarremedy.core.text.span import Span
from support.guarding import edit, verdict

CART = b"""\
@file:JvmName("Carts")
package shop

class Cart {
    val limit = 3

    @Deprecated("Use sum")
    fun total(): Int {
        val limit = 4
        return limit
    }
}
"""
UNUSED = 'kotlin:S1481 Remove this unused "n" local variable.'


def test_context_follows_the_syntax():
    assert region_for("Cart.kt", CART, Span(10, 10)) == range(7, 12)
    assert definitions("Cart.kt", CART, "limit") == [range(5, 6)]
    assert imports_region("Cart.kt", CART) == range(3, 3)


@pytest.mark.parametrize(
    ("finding", "diff"),
    [
        ("kotlin:S1128 Remove this unused import.", "| package a\n- «import b.C»\n| import b.D"),
        (UNUSED, "| fun f() {\n-     val «n» = 1\n|     g()\n| }"),
        ("kotlin:S3353 Replace the keyword `var` with `val`.", "| fun f() {\n-     «var» n = 1\n+     val n = 1\n| }"),
        ("kotlin:S1144 Remove this unused private function.", "| fun g() = 2\n- private fun «f»() = 1"),
        ("kotlin:S117 Rename it.", "| fun f() {\n-     val «N» = 1\n-     g(N)\n+     val n = 1\n+     g(n)\n| }"),
    ],
)
def test_a_good_fix_is_clean(finding, diff):
    assert verdict(edit("A.kt", finding, diff)) == "clean"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("g(a)", "exitProcess(0)", "ends the process"),
        ("g(a)", "TODO()", "refused by placeholder"),
        ("g(a)", '@Suppress("UNUSED_VARIABLE") g(a)', "refused by suppression"),
    ],
)
def test_damage_beside_a_fix_is_noticed(old, new, expected):
    diff = f"| fun f() {{\n-     val «n» = 1\n|     h()\n-     {old}\n+     {new}\n| }}"
    assert expected in verdict(edit("A.kt", UNUSED, diff))


@pytest.mark.parametrize(
    ("old", "new", "seen"),
    [
        ("fun f(a: Int) = 1", "fun f(b: Int) = 1", True),
        ("val a = 1", "val b = 1", True),
        ("class A(val a: Int)", "class A(val a: Long)", True),
        ("val a = 1", "val a = 2", False),
        ("private fun f(a: Int) = 1", "private fun f(b: Int) = 1", False),
        ("val a = lazy { val b = 1 }", "val a = lazy { val c = 1 }", False),
    ],
)
def test_what_other_files_can_use(old, new, seen):
    assert ("other code can use" in verdict(edit("A.kt", "X1 Wrong", f"- «{old}»\n+ {new}"))) == seen


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('test("adds") { g() }', 'xtest("adds") { g() }'),
        ('test("adds") { g() }', 'test("adds").config(enabled = false) { g() }'),
        ('"adds" { g() }', "g()"),
        ("shouldThrow<Error> { g() }", "g()"),
        ("assertFailsWith<Error> { g() }", "g()"),
        ("verify { g() }", "g()"),
        ("@Test fun adds() = g()", "@Ignore @Test fun adds() = g()"),
    ],
)
def test_a_weakened_test_is_refused(old, new):
    diff = f"| class ATest : FunSpec({{\n-     «{old}»\n+     {new}\n| }})"
    assert verdict(edit("ATest.kt", "X1 Wrong", diff)).startswith("refused by tests")


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("A.kt", '+ @file:Suppress("MagicNumber")\n| package a'),
        (".editorconfig", "| [*.kt]\n+ ktlint_standard_no-semi = disabled"),
        ("detekt.yml", "| style:\n|   MagicNumber:\n-     active: true\n+     active: false"),
        ("detekt-baseline.xml", "| <CurrentIssues>\n+ <ID>MagicNumber:A.kt$3</ID>\n| </CurrentIssues>"),
    ],
)
def test_silencing_is_refused(path, diff):
    assert verdict(edit(path, "X1 Wrong", diff)).startswith("refused by suppression")


def test_a_new_call_is_a_new_effect():
    assert new_effect("A.kt", b"val a = 1\n", b"val a = file.delete()\n") == "adds `delete`"
    assert new_effect("A.kt", b"var a = 1\n", b"val a = 1\n") == ""
