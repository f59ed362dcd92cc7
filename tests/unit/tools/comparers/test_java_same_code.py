import pytest

from sonarremedy.tools.comparers.java.same_code import JavaSameCode
from support.compiling import lab_with, verdicts

pytestmark = pytest.mark.slow

CART, SAVED, TEST = "src/main/java/shop/Cart.java", "src/main/java/shop/Saved.java", "src/test/java/shop/CartTest.java"
UTIL, MADE = "src/main/java/shop/Util.java", "src/main/java/shop/Made.java"
GIFT, NOTE = "src/main/java/shop/Gift.java", "src/main/java/shop/Note.java"
FILES = {
    GIFT: """package shop;
class Gift extends Cart {
    private int gift;
    static void put(int n, java.io.File to) { to.setLastModified(n); }
    static void put(java.io.File to, int n) { put(n, to); }
    static synchronized void lock(int n, java.io.File to) { put(n, to); }
    void save(java.io.File to) { put(to, gift); }
}
""",
    NOTE: "package shop; class Note extends Saved { private int note; int get() { return note; } }",
    MADE: "package shop; class Made { static int one() { return 1; } }",
    UTIL: """package shop;
class Util {
    static int dead(int n) { n = Math.abs(n); return 1; }
    static void loop(int n) { for (int i = 0; i < n; i++) { n = Math.abs(i); } }
    static int caught(int n) { try { n = Math.abs(3); new Made(); return 0; } catch (Error e) { return n; } }
}
""",
    "src/main/java/module-info.java": "module shop {}",
    "src/main/java/shop/Rates.java": "package shop; public class Rates { public static final int TAX = 7; }",
    "src/main/java/shop/Getter.java": "package shop; import java.lang.annotation.*;"
    " @Retention(RetentionPolicy.SOURCE) @interface Getter {}",
    CART: """package shop;
import java.util.*;
public class Cart {
    public static final long LIMIT = 100L;
    private int total;
    private List<String> Item_Names = new ArrayList<String>();
    @Getter private int count;
    public int sum(int[] prices) {
        int total = 0; // Zero.
        for (int price : prices) { total += price; }
        return total + Rates.TAX;
    }
    public String label(int size) throws Exception {
        switch (size) { case 1: return "item"; case 2: case 3: return Twice("item"); case 900: return half("x"); }
        Item_Names.removeIf(name -> name.equals("item"));
        return null;
    }
    private String Twice(String text) throws Exception { return text + text; }
    private String half(String text) { return text.substring(1); }
    private void unused() { total++; }
    private int hook() { return 1; }
    public String toString() { return "cart"; }
}
""",
    SAVED: "package shop; class Saved implements java.io.Serializable { private int Old; int get() { return Old; } }",
    "src/test/java/org/junit/jupiter/api/Test.java": "package org.junit.jupiter.api; public @interface Test {}",
    TEST: """package shop;
import org.junit.jupiter.api.Test;
public class CartTest {
    @Test public void Sums_Up() throws Exception { assert new Cart().sum(new int[] {1}) == 8; }
    @Test void hooks() throws Exception { Cart.class.getDeclaredMethod("hook"); }
}
""",
    "src/main/java/shop/Latin.java": 'package shop; class Latin { String a() { int b; return "é"; } }'.encode(
        "latin-1"
    ),
}
RENAME = ("int total = 0", "int sum = 0", "total += price", "sum += price")
SAME = {
    "deprecated": (CART, "public int sum", "@Deprecated public int sum"),
    "field of a subclass": (GIFT, "gift", "wrapped"),
    "what an overload calls": (GIFT, "put(to, gift)", "put(gift, to)"),
    "local": (CART, *RENAME, "return total", "return sum"),
    "comment": (CART, "// Zero.", "\n\n"),
    "diamond": (CART, "ArrayList<String>", "ArrayList<>"),
    "override": (CART, "public String toString", "@Override public String toString"),
    "private method": (CART, "Twice", "twice"),
    "private field": (CART, "Item_Names", "itemNames"),
    "private throws": (CART, "text) throws Exception", "text)"),
    "dead method": (CART, "private void unused() { total++; }", ""),
    "constant": (
        CART,
        '"item"',
        "ITEM",
        "private int total;",
        'private static final String ITEM = "item"; private int total;',
    ),
    "unchecked": (CART, "size) throws Exception", "size) throws Exception, IllegalStateException"),
    "dead store": (UTIL, "n = Math.abs(n); return 1", "Math.abs(n); return 1"),
    "closed utility": (UTIL, "class Util {", "class Util { private Util() {}"),
    "test name": (TEST, "Sums_Up() throws Exception", "sumsUp()"),
    "test modifiers": (TEST, "public ", ""),
    "not UTF-8": ("src/main/java/shop/Latin.java", "int b;", ""),
}
OTHER = {
    "field that is serialized through a parent": (NOTE, "note", "text"),
    "a method that takes a lock": (GIFT, "put(to, gift)", "lock(gift, to)"),
    "missed use": (CART, *RENAME),
    "inlined constant": (CART, "100L", "101L"),
    "wrong constant": (
        CART,
        '"item"',
        "ITEM",
        "private int total;",
        'private static final String ITEM = "Item"; private int total;',
    ),
    "source annotation": (CART, "@Getter ", ""),
    "annotated field": (CART, "int count", "int amount"),
    "other private method": (CART, 'Twice("item")', 'half("item")', "Twice", "twice"),
    "looked up": (CART, "hook", "peg"),
    "body of what is looked up": (CART, "return 1", "return 2"),
    "store that a loop reads": (UTIL, "n = Math.abs(i);", "Math.abs(i);"),
    "store that a handler reads": (UTIL, "n = Math.abs(3);", "Math.abs(3);"),
    "closed class that is built": (MADE, "class Made {", "class Made { private Made() {}"),
    "lambda": (CART, "name.equals", "!name.equals"),
    "switch": (CART, "case 900", "case 901"),
    "public name": (CART, "label", "title"),
    "public throws": (CART, "size) throws Exception", "size) throws Throwable"),
    "serialized field": (SAVED, "Old", "old"),
    "private test": (TEST, "public void", "private void"),
    "weaker test": (TEST, "Sums_Up", "sumsUp", "== 8", ">= 8"),
    "no longer a test": (TEST, "@Test public", "public"),
    "broken": (CART, "return null", "return nothing"),
}


def test_only_edits_that_no_other_code_can_see_are_the_same_code(tmp_path):
    found = verdicts(JavaSameCode(), lab_with(tmp_path, FILES), SAME | OTHER)

    assert {name for name, verdict in found.items() if verdict.evidence == "same_code"} == set(SAME)
    assert all(found[name].missing for name in OTHER)
    assert "cannot find symbol" in found["broken"].missing


def test_without_a_jdk_it_says_so(tmp_path, monkeypatch):
    lab = lab_with(tmp_path, FILES)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)

    assert "takes a JDK" in verdicts(JavaSameCode(), lab, {"local": SAME["local"]})["local"].missing
