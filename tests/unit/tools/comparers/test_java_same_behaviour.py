import pytest

from sonarremedy.tools.comparers.java.same_behaviour import JavaSameBehaviour
from support.compiling import lab_with, verdicts

pytestmark = pytest.mark.slow

CART, TEST = "src/shop/Cart.java", "test/shop/CartTest.java"
FILES = {
    "src/shop/Mailer.java": "package shop; public interface Mailer { void send(String to) throws Exception; }",
    "src/shop/Counts.java": "package shop; class Counts { static int sold; }",
    "src/org/slf4j/Logger.java": "package org.slf4j; public interface Logger { void info(String s, Object... all); }",
    "src/org/slf4j/LoggerFactory.java": "package org.slf4j;"
    " public class LoggerFactory { public static Logger getLogger(Class<?> owner) { return null; } }",
    CART: """package shop;
import java.util.*;
public class Cart {
    public enum Tier { PLAIN, GOLD }
    private final List<String> items = new ArrayList<>();
    private int total;
    public void add(String item, int price) {
        if (item != null) {
            if (price > 0) { items.add(item); total += price; }
        }
    }
    public int shipping(Tier tier) {
        if (tier == Tier.GOLD || total >= 750) return 0;
        return 5;
    }
    public List<String> items() { return new ArrayList<>(items); }
    public boolean has(String prefix) {
        for (String item : items) { if (item.startsWith(prefix)) return true; }
        return false;
    }
    public void sell(Mailer mailer) throws Exception {
        mailer.send("shop");
        mailer.send("buyer");
        Counts.sold++;
    }
    public static String stars(int count) {
        String text = "";
        for (int i = 0; i < count; i++) text += "*";
        return text;
    }
    public static void greet(String name) { System.out.println("Hi " + name); }
    public static boolean drop(String name) { return name.length() > 0 && new java.io.File(name).delete(); }
    public static int secret(String word) { return word.hashCode() == 123456789 ? 1 : 0; }
    public static void unseen(int size) { int spare = size; }
    private static final ThreadLocal<String> USER = new ThreadLocal<>();
    public static void leave() { USER.remove(); }
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(Cart.class);
    public static void note(int count) { LOG.info("Sold " + count); }
    public synchronized void reset() { total = 0; }
    public String title() { return pad("cart"); }
    private static String pad(String text) { return text == null ? "" : " " + text; }
}
""",
    TEST: "package shop; class CartTest { void empty() { assert new Cart().items().size() == 0; } }",
}
NESTED = "if (item != null) {\n            if (price > 0) { items.add(item); total += price; }\n        }"
LOOP = "for (String item : items) { if (item.startsWith(prefix)) return true; }\n        return false;"
RIGHT = {
    "logged": (CART, '"Sold " + count', '"Sold {}", count'),
    "merged": (CART, NESTED, "if (price > 0 && item != null) { items.add(item); total += price; }"),
    "ternary": (
        CART,
        "if (tier == Tier.GOLD || total >= 750) return 0;\n        return 5;",
        "return tier != Tier.GOLD && total < 750 ? 5 : 0;",
    ),
    "stream": (CART, LOOP, "return items.stream().anyMatch(item -> item.startsWith(prefix));"),
    "builder": (
        CART,
        'String text = ""',
        "StringBuilder text = new StringBuilder()",
        'text += "*"',
        "text.append('*')",
        "return text;",
        "return text.toString();",
    ),
    "extracted": (
        CART,
        'mailer.send("buyer");',
        "tell(mailer);",
        "    public static String stars",
        'private void tell(Mailer to) throws Exception { to.send("buyer"); }\npublic static String stars',
    ),
}
WRONG = {
    "boundary": (CART, ">= 750", "> 750"),
    "state": (CART, "total += price", "total = price"),
    "order of calls": (CART, '"shop"', '"first"', '"buyer"', '"shop"', '"first"', '"buyer"'),
    "static field": (CART, "Counts.sold++;", ""),
    "output": (CART, "println", "print"),
    "private": (CART, '" " + text', 'text + " "'),
    "view": (CART, "new ArrayList<>(items)", "items"),
}
UNPROVEN = {
    "files": ((CART, "name.length() > 0", "!name.isEmpty()"), "java.io.File.delete"),
    "rare branch": ((CART, "? 1 : 0", "? 2 : 0"), "No input that could be built makes `word.hashCode() == 123456789`"),
    "no effect": ((CART, "spare = size", "spare = size + 1"), "shows the effect"),
    "endless": ((CART, "i < count", "i != count"), "no answer after many steps"),
    "hidden effect": ((CART, "USER.remove();", ""), "shows the effect of `USER.remove();`"),
    "threads": ((CART, "synchronized ", ""), "what a class declares"),
    "never passed": ((CART, 'text == null ? "" : ', ""), "whether callers can meet this"),
    "test": ((TEST, "== 0", ">= 0"), "as strong"),
}


def test_right_edits_are_proven_wrong_ones_get_an_example_and_the_rest_a_reason(tmp_path):
    lab = lab_with(tmp_path, FILES | {"a": "A file that a made-up input could name."})
    if not lab.confined:
        pytest.skip("this system has no sandbox")

    found = verdicts(JavaSameBehaviour(), lab, RIGHT | WRONG | {name: edit for name, (edit, _) in UNPROVEN.items()})

    assert {name for name, verdict in found.items() if verdict.evidence == "same_behaviour"} == set(RIGHT)
    assert {name for name, verdict in found.items() if verdict.difference} == set(WRONG)
    assert [name for name, (_, reason) in UNPROVEN.items() if reason not in found[name].missing] == []
    assert found["boundary"].difference.input.endswith("cart1.shipping(Tier.PLAIN)")
    assert (found["boundary"].difference.before, found["boundary"].difference.after) == ("0", "5")
    assert lab.worktree.read("a")


def test_with_no_sandbox_nothing_is_run(tmp_path):
    found = verdicts(JavaSameBehaviour(), lab_with(tmp_path, FILES, sandbox=False), RIGHT)

    assert all("no sandbox" in verdict.missing for verdict in found.values())
