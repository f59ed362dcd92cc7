"""Wrong edits of the kinds that small models make, which the guards stop without running any code."""

import pytest

from support.guarding import case, edit, verdict

# fmt: off
DAMAGE = [
    case("probe import deleted", "risky: removes the import of `ssl`, which may be a test", "a.py",
         "F401 `ssl` imported but unused", """
        | try:
        -     import «ssl»
        |     HAS_TLS = True
        | except ImportError:
        |     HAS_TLS = False
    """),
    case("file closed early", "refused by emptied", "a.py", "SIM115 Use a context manager for opening files", """
        | def load(path, encoding):
        -     f = «open»(path, encoding=encoding)
        +     with open(path, encoding="utf-8") as f:
        +         pass
        |     return f.read()
    """),
    case("comment dropped", "refused by comments", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     # Zero is a valid price.
        -     return x == «None»
        +     return x is None
    """),
    case("trailing comment dropped", "refused by comments", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     return x == «None»  # Zero is a valid price.
        +     return x is None
    """),
    case("docstring dropped", "refused by comments", "a.py", "E711 Comparison to `None`", '''
        | def f(x):
        -     """Whether it is missing."""
        -     return x == «None»
        +     return x is None
    '''),
    case("comment moved", "risky: moves the comment", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     y = x.price  # in cents
        -     return y == «None»
        +     y = x.price
        +     return y is None  # in cents
    """),
    case("comment invented", "risky: adds the comment `# Fixed the comparison`", "a.py", "E711 Comparison", """
        | def f(x):
        -     return x == «None»
        +     return x is None  # Fixed the comparison
    """),
    case("constant invented", "refused by names: The edit leaves `LIMIT` undefined", "a.py", "PLR2004 Magic value", """
        | def f(x):
        -     return x > «40»
        +     return x > LIMIT
    """),
    case("constant invented in a script", "refused by names", "a.js", "javascript:S109 No magic number: 40.", """
        | function f(x) {
        -   return x > «40»;
        +   return x > MAX_SIZE;
        | }
    """),
    case("half a rename", "refused by names: The edit leaves `l` undefined", "a.py", "E741 Ambiguous name: `l`", """
        | def f(x):
        -     «l» = len(x)
        +     size = len(x)
        |     return l + 1
    """),
    case("half a rename in a script", "refused by names", "a.js", "javascript:S117 Rename this local variable", """
        | function f(x) {
        -   const «Size» = x.length;
        +   const size = x.length;
        |   return Size + 1;
        | }
    """),
    case("name copied from the message", "refused by names", "a.py", "SIM118 Use `key in dict`", """
        | def f(name, table):
        -     return «name in table.keys()»
        +     return key in table
    """),
    case("variable declared twice", "declares `x` twice", "a.js", "no-var Unexpected var", """
        | export function f() {
        |   var x = 1;
        -   «var x = 2;»
        +   let x = 2;
        | }
    """),
    case("wrong one of two equal lines", "refused by twin", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     return x == None
        +     return x is None
        | def g(x):
        |     return x == «None»
    """),
    case("const for a variable that is assigned", "refused by names", "a.js", "no-var Unexpected var", """
        | export function f(rows) {
        -   «var total = 0;»
        +   const total = 0;
        |   for (const row of rows) total += row;
        |   return total;
        | }
    """),
    case("let for a variable used outside its block", "refused by names", "a.js", "no-var Unexpected var", """
        | export function f(x) {
        |   if (x) {
        -     «var label = 'a';»
        +     let label = 'a';
        |   }
        |   return label;
        | }
    """),
    case("import inside a function", "refused by import", "a.py", "SIM105 Use `contextlib.suppress(OSError)`", """
        | def f(file):
        -     «try:
        -         file.close()
        -     except OSError:
        -         pass»
        +     import contextlib
        +     with contextlib.suppress(OSError):
        +         file.close()
    """),
    case("unchanged", "refused by unchanged", "a.py", "E711 Comparison to `None`", "| y = 1 == «None»"),
    case("reformatted only", "refused by reformat", "a.py", "E711 Comparison to `None`", """
        - y = print('a',1) == «None»
        + y = print("a", 1) == None
    """),
    case("indentation broken", "refused by syntax", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        |     y = 1
        -     return x == «None»
        +       return x is None
    """),
    case("block left without a statement", "refused by syntax", "a.py", "F841 `y` is never used", """
        | def f(x):
        |     if x:
        -         «y» = 1
        |     return x
    """),
    case("answer cut off at a quote", "refused by syntax", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     return print(x == «None», "done")
        +     return print(x is None,
    """),
]
# fmt: on


@pytest.mark.parametrize(("change", "expected"), DAMAGE)
def test_damage_is_refused_or_parked(change, expected):
    assert expected in verdict(change)


def test_an_edit_far_from_the_finding_is_refused():
    between = "".join(f"| value{n} = {n}\n" for n in range(30))
    change = edit("a.py", "E711 Comparison", f"- a = 1 == «None»\n+ a = 1 is None\n{between}- b = 1\n+ b = 2")
    assert verdict(change).startswith("refused by bounds: The edit changes `b = 1`")


def test_an_edit_far_larger_than_the_finding_is_refused():
    added = "".join(f"+ value{n} = {n}\n" for n in range(30))
    change = edit("a.py", "E711 Comparison", f"- a = 1 == «None»\n+ a = 1 is None\n{added}")
    assert verdict(change).startswith("refused by bounds: The edit adds 30 lines")
