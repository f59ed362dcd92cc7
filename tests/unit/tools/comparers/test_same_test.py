from textwrap import indent

import pytest

from sonarremedy.core.proof.sameness import Verdict
from sonarremedy.tools.comparers.java.same_test import JavaSameTest
from sonarremedy.tools.comparers.python.same_test import PythonSameTest
from support.compiling import lab_with, verdicts

EXPECTING = "try:\n    f(1)\nexcept KeyError:\n    pass\nelse:\n    assert False, 'no error'"
INLINE = "try:\n    f(1)\n    assert False\nexcept KeyError:\n    pass"
RAISES = "with pytest.raises(KeyError):\n    f(1)"
HANDED_ON = ("h = lambda: 1\nassert f(h)", "def h():\n    return 1\nassert f(h)")
RIGHT = [
    HANDED_ON,
    ("self.assertEqual(f(1), 2)", "assert f(1) == 2"),
    ("self.assertTrue(f(1) in g(), 'why')", "self.assertIn(f(1), g(), 'why')"),
    ("self.assertFalse(f(1))", "assert not f(1)"),
    ("self.assertTrue(f(1) is None)", "self.assertIsNone(f(1))"),
    ("assert f(1) and f(2)", "assert f(1)\nassert f(2)"),
    ("if f(1):\n    assert False, 'x'", "if f(1):\n    raise AssertionError('x')"),
    ("assert all([f(n) for n in g()])", "assert all(f(n) for n in g())"),
    ("assert f(dict(a=1), list())", "assert f({'a': 1}, [])"),
    ("assert f(zip(g(), g()))", "assert f(zip(g(), g(), strict=False))"),
    ("h = lambda n: f(n)\nassert h(1)", "def h(n):\n    return f(n)\nassert h(1)"),
    ("if f(1):\n    n = 1\nelse:\n    n = 2\nassert f(n)", "n = 1 if f(1) else 2\nassert f(n)"),
    ("try:\n    f(1)\nexcept KeyError:\n    pass", "with contextlib.suppress(KeyError):\n    f(1)"),
    ("with pytest.raises(KeyError):\n    n = f(1)", RAISES),
    ("with self.assertRaises(KeyError):\n    f(1)", RAISES),
    (EXPECTING, RAISES),
    (INLINE, RAISES),
]
WEAKER = [
    ("self.assertEqual(f(1), 2)", "assert f(1) >= 2"),
    ("self.assertEqual(f(1), 2)", "assert f(1) == f(1)"),
    ("self.assertEqual(f(1), 2)", "self.assertTrue(f(1), 2)"),
    ("self.assertEqual(f(1), 2)", "assert (f(1) == 2, 'why')"),
    ("self.assertEqual(f(1), 2, g())", "assert f(1) == 2, g()"),
    ("self.assertIs(f(1), True)", "assert f(1) == True"),
    ("self.assertLess(f(1), 2)", "assert f(1) < 2"),  # The project has its own.
    ("assert f(1) == True", "assert f(1)"),
    ("assert not f(1) == 2", "assert f(1) != 2"),  # It no longer tests `__eq__`.
    ("assert f(1) and f(2)", "assert f(1) or f(2)"),
    ("assert f(1) and f(2)", "assert f(1)\nreturn\nassert f(2)"),
    ("assert any([f(n) for n in g()])", "assert any(f(n) for n in g())"),
    ("assert not all([f(n) for n in g()])", "assert not all(f(n) for n in g())"),
    ("for n in (1, 2):\n    assert f(n)", "for n in (1,):\n    assert f(n)"),
    ("assert f(zip(g(), g(), strict=True))", "assert f(zip(g(), g(), strict=False))"),
    ("assert f(1)", "with contextlib.suppress(Exception):\n    assert f(1)"),
    ("g()\nassert f(1)", "assert f(1)"),
    ("kept = g()\nassert not f(1)", "g()\nassert not f(1)"),
    ("dict = g\nassert dict(a=1)", "dict = g\nassert {'a': 1}"),
    (EXPECTING, RAISES.replace("KeyError", "LookupError")),
    (EXPECTING, "with contextlib.suppress(KeyError):\n    f(1)"),
    (RAISES.replace("Error)", "Error, match='a')"), RAISES),
    (RAISES.replace("KeyError", "Exception"), INLINE.replace("KeyError", "Exception")),
    (RAISES + "\n    return", EXPECTING.replace("f(1)", "f(1)\n    return")),
]


def module(body):
    imports = "".join(f"import {name}\n" for name in ("contextlib", "pytest", "unittest") if name in f"{body}unittest")
    head = "from shop import f, g\nclass TestShop(unittest.TestCase):\n    def test_it(self):\n"
    return imports + head + indent(body, " " * 8) + "\n"


def python_verdicts(folder, pairs, path="tests/test_{}.py", checks=(), shop=""):
    files = {path.format(n): module(old) for n, (old, _) in enumerate(pairs)}
    lab = lab_with(
        folder, files | {"base.py": "def assertLess(self, a, b): ...", "shop.py": shop}, checks, sandbox=False
    )
    edits = {repr(pair): (path.format(n), *map(module, pair)) for n, pair in enumerate(pairs)}
    edits["not collected"] = (path.format(0), "def test_it", "def check_it")
    return verdicts(PythonSameTest(), lab, edits)


def test_a_python_test_may_be_respelled_and_not_weakened(tmp_path):
    assert python_verdicts(tmp_path, RIGHT + WEAKER) == dict.fromkeys(map(repr, RIGHT), Verdict("same_test"))


@pytest.mark.parametrize("shop", ["def f(h): return h.__name__", "def f(h): return getattr(h, '__qualname__', '')"])
def test_a_lambda_stays_one_if_the_project_reads_the_names_of_functions(tmp_path, shop):
    assert not python_verdicts(tmp_path, [HANDED_ON], shop=shop)


def test_the_fields_of_an_object_are_not_a_tests_locals(tmp_path):
    fields, own = (tuple(f"{each}\nassert vars({of})" for each in HANDED_ON) for of in ("f", ""))
    assert list(python_verdicts(tmp_path, [fields, own])) == [repr(fields)]


def test_checks_that_switch_asserts_off_leave_no_evidence(tmp_path):
    assert not python_verdicts(tmp_path, RIGHT[:1], checks=["python -O -m unittest"])


def test_helpers_that_a_library_ships_are_no_tests(tmp_path):
    assert not python_verdicts(tmp_path, RIGHT[:1], path="shop/testing/helper{}.py")


TEST = "src/test/java/CartTest.java"
CATCHING = 'try {\n cart.add(-1);\n fail("no error");\n } catch (final IllegalStateException e) {\n // Expected.\n }'
THROWS = "assertThrows(IllegalStateException.class, () -> cart.add(-1));"
SWALLOWING = "assertThrows(Throwable.class, () -> cart.add(-2));"
JAVA = {
    "src/main/java/Cart.java": "class Cart { int add(int n) { return n; } String name() { return null; }"
    " boolean empty() { return true; } double sum() { return 0; } }",
    "src/test/java/Base.java": "class Base { void assertNotNull(Object value) { } }",
    "src/test/java/org/junit/jupiter/api/Assertions.java": """package org.junit.jupiter.api;
public class Assertions {
    public interface Executable { void execute() throws Throwable; }
    public static native void fail(String... why);
    public static native void assertTrue(boolean claim, String... why);
    public static native void assertFalse(boolean claim);
    public static native void assertNull(Object value);
    public static native void assertEquals(Object a, Object b);
    public static native void assertEquals(double a, double b, double delta);
    public static native void assertSame(Object a, Object b);
    public static native void assertThrows(Class<?> kind, Executable code);
}""",
    TEST: f"""import static org.junit.jupiter.api.Assertions.*;
import java.util.Locale;
class CartTest extends Base {{
    String[] names;
    void adds(Cart cart, Cart other) {{
        {CATCHING}
        assertTrue(cart.add(1) == 1, "one");
        assertTrue(cart.name() == null);
        assertTrue(!cart.empty());
        assertEquals(true, other.empty());
        assertTrue("a".equals(other.name()));
        assertTrue(cart == other);
        assertTrue(other.name() != null);
        assertTrue(cart.name().equals(other.name()));
        assertEquals(0, cart.sum());
        {SWALLOWING}
        String[] unused = {{"a", "b"}};
        String[] names = {{"c"}};
        int[] added = {{cart.add(3)}};
        assertEquals("d" + names[0] + "" + 1, cart.name().toLowerCase());
        assertEquals(cart.add(4) + "" + 1, cart.name());
    }}
}}
""",
}
RIGHT_JAVA = [
    (CATCHING, THROWS),
    (CATCHING, "assertThrows(IllegalStateException.class, () -> {\n cart.add(-1);\n });"),
    ('assertTrue(cart.add(1) == 1, "one")', "assertEquals(1, cart.add(1))"),
    ("assertTrue(cart.name() == null)", "assertNull(cart.name())"),
    ("assertTrue(!cart.empty())", "assertFalse(cart.empty())"),
    ("assertEquals(true, other.empty())", "assertTrue(other.empty())"),
    ('assertTrue("a".equals(other.name()))', 'assertEquals("a", other.name())'),
    ("assertTrue(cart == other)", "assertSame(cart, other)"),
    ('String[] unused = {"a", "b"};', ""),
    ('names[0] + ""', "names[0]"),
    ("toLowerCase()", "toLowerCase(Locale.ROOT)"),
]
WEAKER_JAVA = [
    (CATCHING, THROWS.replace("IllegalState", "Runtime")),
    (CATCHING, THROWS.replace("-1", "-2")),
    (CATCHING, THROWS + " if (cart != null) return;"),
    ('fail("no error");', ""),
    (SWALLOWING, "try { cart.add(-2); fail(); } catch (Throwable e) { }"),
    ('assertTrue(cart.add(1) == 1, "one")', "assertEquals(1, cart.add(1), 1)"),
    ('assertTrue(cart.add(1) == 1, "one")', "assertTrue(cart.add(1) >= 1)"),
    ("assertTrue(!cart.empty())", "assertFalse(cart.empty() && other.empty())"),
    ("assertTrue(!cart.empty());", "cart.empty();"),
    ("assertTrue(cart == other)", "assertEquals(cart, other)"),
    ("assertTrue(other.name() != null)", "assertNotNull(other.name())"),  # The project has its own.
    ("assertTrue(cart.name().equals(other.name()))", "assertEquals(cart.name(), other.name())"),  # Two nulls pass.
    ("assertEquals(0, cart.sum())", "assertTrue(cart.sum() == 0)"),
    ('String[] names = {"c"};', ""),
    ("int[] added = {cart.add(3)};", ""),
    ('cart.add(4) + ""', "cart.add(4)"),
    ("toLowerCase()", "toUpperCase(Locale.ROOT)"),
]


@pytest.mark.slow
def test_a_junit_test_may_be_respelled_and_not_weakened(tmp_path):
    edits = {repr(pair): (TEST, *pair) for pair in RIGHT_JAVA + WEAKER_JAVA}

    found = verdicts(JavaSameTest(), lab_with(tmp_path, JAVA), edits)

    assert found == dict.fromkeys(map(repr, RIGHT_JAVA), Verdict("same_test"))
