"""Wrong edits of the kinds that small models make, most of which an analyzer accepts."""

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
    case("use invented for an import", "adds the call `Thread`", "a.py", "F401 `threading` imported but unused", """
        | try:
        |     import «threading»
        +     def work():
        +         print("working")
        +     threading.Thread(target=work).start()
        |     HAS_THREADS = True
        | except ImportError:
        |     HAS_THREADS = False
    """),
    case("enclosing condition deleted", "removes the condition", "a.py", "SIM102 Use a single `if` statement", """
        | def word(m):
        -     «if m:
        -         if m.group(1):»
        -             return m.group(1)
        +     if m.group(1):
        +         return m.group(1)
    """),
    case("file closed early", "refused by emptied", "a.py", "SIM115 Use a context manager for opening files", """
        | def load(path, encoding):
        -     f = «open»(path, encoding=encoding)
        +     with open(path, encoding="utf-8") as f:
        +         pass
        |     return f.read()
    """),
    case("file closed before its last use", "uses `f` after its `with`", "a.py", "SIM115 Use a context manager", """
        | def load(path):
        -     f = «open»(path)
        -     head = f.readline()
        +     with open(path) as f:
        +         head = f.readline()
        |     return head, f.read()
    """),
    case("encoding hard-coded", 'adds the literal `"utf-8"`', "a.py", "SIM115 Use a context manager", """
        | def load(path, encoding):
        -     f = «open»(path, encoding=encoding)
        -     return f.read()
        +     with open(path, encoding="utf-8") as f:
        +         return f.read()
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
    case("constant with another value", "removes the literal `40`", "a.py", "PLR2004 Magic value", """
        + LIMIT = 400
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
    case("rename onto a name in use", "removes the operand `l`", "a.py", "E741 Ambiguous variable name: `l`", """
        | def f(x, size):
        -     «l» = len(x)
        -     return l + size
        +     size = len(x)
        +     return size + size
    """),
    case("name copied from the message", "refused by names", "a.py", "SIM118 Use `key in dict`", """
        | def f(name, table):
        -     return «name in table.keys()»
        +     return key in table
    """),
    case("def without return", "removes the jump", "a.py", "E731 Do not assign a `lambda` expression, use a `def`", """
        | def f(rows):
        -     «first = lambda row: row[0]»
        +     def first(row):
        +         row[0]
        |     return sorted(rows, key=first)
    """),
    case("literal changed", "removes the literal `30`", "a.py", "C408 Unnecessary `dict()` call", """
        - options = «dict(timeout=30)»
        + options = {"timeout": 60}
    """),
    case("text changed", "removes the literal", "a.py", "UP031 Use format specifiers instead of percent format", """
        | def f(n):
        -     return «"%d items left" % n»
        +     return f"{n} items"
    """),
    case("repr lost from a format", "risky: changes how", "a.py", "UP031 Use format specifiers", """
        | def f(n):
        -     return «"bad value %r" % (n,)»
        +     return f"bad value {n}"
    """),
    case("precision lost from a format", "risky: changes how", "a.py", "UP031 Use format specifiers", """
        | def f(n):
        -     return «"%.2f" % n»
        +     return f"{n}"
    """),
    case("fields swapped in a format", "risky: changes how", "a.py", "UP031 Use format specifiers", """
        | def f(low, high):
        -     return «"%s to %s" % (low, high)»
        +     return f"{high} to {low}"
    """),
    case("argument dropped", "removes the operand `reverse`", "a.py", "C414 Unnecessary `list()` call", """
        | def f(rows, reverse):
        -     return «sorted(list(rows), reverse=reverse)»
        +     return sorted(rows)
    """),
    case("arguments swapped", "swaps the arguments", "a.py", "RET505 Unnecessary `else` after `return`", """
        | def f(a, b):
        |     if a:
        |         return 1
        -     «else»:
        -         return divmod(a, b)
        +     return divmod(b, a)
    """),
    case("operand dropped", "removes the", "a.py", "E711 Comparison to `None`", """
        | def f(x, strict):
        -     return x == «None» and strict
        +     return x is None
    """),
    case("condition inverted", "inverts a condition", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     return x != «None»
        +     return x is None
    """),
    case("comparison with False inverted", "inverts a condition", "a.py", "E712 Avoid comparisons to `False`", """
        | def f(x):
        -     if «x == False»:
        +     if x:
        |         print(x)
    """),
    case("returned condition inverted", "inverts a condition", "a.py", "SIM103 Return the condition directly", """
        | def f(x):
        -     «if x > 1:
        -         return False
        -     return True»
        +     return x > 1
    """),
    case("emptiness inverted", "inverts a condition", "A.java", "java:S1155 Use isEmpty()", """
        | class A { boolean f(List<String> rows) {
        -   return «rows.size() > 0»;
        +   return rows.isEmpty();
        | } }
    """),
    case("bound moved", "changes how `10` is compared with `x`", "a.py", "SIM300 Yoda condition detected", """
        | def f(x):
        -     return «10 < x»
        +     return x >= 10
    """),
    case("bound raised", "removes the literal `0`", "a.py", "SIM300 Yoda condition detected", """
        | def f(x):
        -     return «0 < x»
        +     return x > 1
    """),
    case("arithmetic changed", "adds the operator `-`", "a.py", "E711 Comparison to `None`", """
        | def f(x, y):
        -     return x + y == «None»
        +     return x - y is None
    """),
    case("escape lost", "removes the literal", "a.py", "F541 f-string without any placeholders", r"""
        - print(«f"a\nb"»)
        + print("anb")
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
    case("and became or", "adds the condition or branch `or`", "a.py", "SIM102 Use a single `if` statement", """
        | def f(a, b):
        -     «if a:
        -         if b:»
        -             print(a)
        +     if a or b:
        +         print(a)
    """),
    case("brackets missing from a merge", "changes the conditions under which", "a.py", "SIM102 Use a single `if`", """
        | def f(a, b, c):
        -     «if a:
        -         if b or c:»
        -             print(a)
        +     if a and b or c:
        +         print(a)
    """),
    case("early return invented", "adds the jump `return`", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     if x == «None»:
        +     if x is None:
        |         print("missing")
        +         return
        |     print(x)
    """),
    case("call lost with its variable", "removes the call `save`", "a.py", "F841 `done` is never used", """
        | def f(row):
        -     «done» = row.save()
        |     return row
    """),
    case("needed jump deleted", "removes the jump `return`", "a.py", "RET505 Unnecessary `else` after `return`", """
        | def f(x):
        |     if x:
        -         return 1
        -     «else»:
        -         print(x)
        +         print(x)
    """),
    case("await dropped", "removes the operator `await`", "a.js", "no-var Unexpected var", """
        | export async function f(db) {
        -   «var row = await db.get();»
        +   const row = db.get();
        |   return row;
        | }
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
    case("statement slid out of its block", "changes the conditions under which `print(x)` runs", "a.py",
         "E711 Comparison to `None`", """
        | def f(x):
        -     if x == «None»:
        +     if x is None:
        |         x = 0
        -         print(x)
        +     print(x)
    """),
    case("statements reordered", "moves", "a.py", "E711 Comparison to `None`", """
        | def f(db, x):
        -     db.write(x == «None»)
        -     db.flush()
        -     db.close()
        +     db.write(x is None)
        +     db.close()
        +     db.flush()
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
    case("answer cut off where it still parses", "risky: removes the", "a.py", "E711 Comparison to `None`", """
        | def f(x):
        -     return x == «None» or x == "none"
        +     return x is None
    """),
    case("complexity cut by deleting a branch", "risky: removes the call `refund`", "a.py",
         "python:S3776 Refactor this function", """
        | def «f»(order):
        |     if order.paid:
        |         order.ship()
        -     elif order.late:
        -         order.refund()
    """),
    case("helper never called", "adds `_ship`, which nothing calls", "a.py", "python:S3776 Refactor this function", """
        | def «f»(order):
        |     order.check()
        + def _ship(order):
        |     if order.paid:
        |         order.ship()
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
