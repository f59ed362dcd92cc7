import pytest

from sonarremedy.tools.comparers.javascript.normal_form import normal_form
from sonarremedy.tools.comparers.javascript.syntax import tree_of

SAME = [
    ("return 'a\\x41' // note", 'return "aA";'),
    ("const total = a + 1; return { total }", "const sum = (a + 1); return { total: sum }"),
    ("let x = a; return x", "const x = a; return x"),
    ("var x = 1, y = 2; return x + y", "const x = 1; const y = 2; return x + y"),
    ("for (var i = 0; i < a; i++) use(i)", "for (let i = 0; i < a; i++) { use(i) }"),
    ("for (var k in a) use(k)", "for (const k in a) use(k)"),
    ("if (a) { return 1 } else { return 2 }", "if (a) return 1; return 2"),
    ("if (a) { b() } else { if (c) d() }", "if (a) b(); else if (c) d()"),
    ("return a['b'] + 0x10", "return a.b + 16"),
    ("return typeof a == 'string'", "return typeof a === 'string'"),
    ("return a.map((x) => { return x })", "return a.map(y => y)"),
    ("try { a() } catch (e) { return 1 }", "try { a() } catch (_error) { return 1 }"),
]
DIFFERENT = [
    ("if (b) return 1; else { const a = b(); return a }", "if (b) return 1; const a = b(); return a"),
    ("const total = a; return { total }", "const sum = a; return { sum }"),
    ("const { x } = a; return x", "const { y } = a; return y"),
    ("const x = 1; return eval('x')", "const y = 1; return eval('x')"),
    ("const x = () => 1; return x.name", "const y = () => 1; return y.name"),
    ("let x = 1; { let x = 2; use(x) } return x", "let x = 1; { let y = 2; use(x) } return x"),
    ("let x = 1; x++", "const x = 1; x++"),
    ("let x = 1; [x] = a", "const x = 1; [x] = a"),
    ("for (var i = 0; i < 3; i++) a(() => i)", "for (let i = 0; i < 3; i++) a(() => i)"),
    ("while (a()) { var x; use(x); x = 1 }", "while (a()) { let x; use(x); x = 1 }"),
    ("if (a) { var x = 1 } return x", "if (a) { let x = 1 } return x"),
    ("use(x); var x = 1", "use(x); let x = 1"),
    ("g(); var x = 1; function g() { return x }", "g(); let x = 1; function g() { return x }"),
    ("if (a) { b() } else { c() }", "if (a) { b() } c()"),
    ("if (a) { if (b) c() } else d()", "if (a) if (b) c(); else d()"),
    ("return (a?.b).c", "return a?.b.c"),
    ("return (a + 1) * 2", "return a + 1 * 2"),
    ("return [a, , 1]", "return [a, 1]"),
    ("return a\n+ 1", "return\na + 1"),
    ("return a == 'b'", "return a === 'b'"),
    ("'use strict'; return this", "return this"),
    ("return a`\\x41`", "return a`A`"),
    ("return `a ${a}`", "return `a  ${a}`"),
    ("const __proto__ = a; return { __proto__ }", "const __proto__ = a; return { __proto__: __proto__ }"),
    ("return import(/* webpackChunkName: 'a' */ 'a')", "return import('a')"),
    ("const Tag = a; return <Tag />", "const tag = a; return <tag />"),
    ("return <b>a b</b>", "return <b>ab</b>"),
    ("for (; a; ) b()", "for (a; ; ) b()"),
    ("for (; a(); ) b()", "for (; ; a()) b()"),
    ("{ a(); } b()", "b(); a()"),
    ("for (const x of a) { b(x); c() }", "for (const x of a) { b(x) } c()"),
]


def form(code):
    return normal_form(tree_of("a.js", code.encode()))


def in_function(body):
    return form(f"exports.f = function (a) {{ {body}\n}}")


@pytest.mark.parametrize(("old", "new"), SAME)
def test_other_spellings_of_a_program_have_its_form(old, new):
    assert in_function(old) == in_function(new)


@pytest.mark.parametrize(("old", "new"), DIFFERENT)
def test_other_programs_have_other_forms(old, new):
    assert in_function(old) != in_function(new)


def test_a_scripts_var_is_a_global_but_a_modules_is_not():
    assert form("var a = 1") != form("let a = 1")
    assert form("var a = 1; exports.a = a") == form("let a = 1; exports.a = a")
    assert form("export const a = 1") != form("export const b = 1")
