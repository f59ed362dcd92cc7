"""Which hunks of an answer stay together, and which findings each piece is for."""

import pytest

from sonarremedy.core.editing.splitting import split_answer
from sonarremedy.core.model.finding import Finding
from sonarremedy.core.model.job import JobFile, Snippet
from sonarremedy.core.text.document import Document
from support.guarding import edit, verdict

NAME, STORE, EMPTY = "Rename this to match the pattern", "Remove this useless assignment", "Explain why it is empty"
COMPLEX, NONE = "Reduce its complexity", "Compare with `is`"


def pieces(path, messages, diff, others=(), **options):
    """The findings of each piece. There is a message for each marked span."""
    change = edit(path, "X1 unused", diff)
    findings = [
        Finding("X1", message, path, each.span) for message, each in zip(messages, change.findings, strict=True)
    ]
    document = Document.of(change.before)
    others = [(JobFile(name, Document.of(old.encode())), new.encode()) for name, old, new in others]
    whole = [Snippet(range(1, len(document.lines) + 1))]
    found = split_answer(document, change.after, findings, whole, others=others, **options)
    return [(*piece.findings, *(patch.path for patch in piece.elsewhere)) for piece in found]


def test_a_declaration_stays_with_its_uses_on_other_findings_lines():
    diff = """
    | class A {
    -   «Vector» items = new Vector();
    +   List items = new ArrayList();
    |   void a() {
    -     items.«addElement»(1);
    +     items.add(1);
    |   }
    |   void b() {
    -     «Integer.valueOf(1)».toString();
    +     Integer.toString(1);
    |   }
    | }
    """
    assert pieces("A.java", ["Use a list", "Use add", "Do not box"], diff) == [(0, 1), (2,)]


def test_a_renamed_field_is_not_tied_to_a_parameter_of_its_old_name():
    diff = """
    | class A {
    -   private int «size»;
    +   private int count;
    |   void a(int size) {
    -     print(«"" + size»);
    +     print(String.valueOf(size));
    |   }
    | }
    """
    assert pieces("A.java", [NAME, "Do not add empty strings"], diff) == [(0,), (1,)]


def test_a_new_helper_stays_with_each_caller():
    diff = """
    | def f(a):
    -     return «a == None»
    +     return _absent(a)
    + def _absent(a):
    +     return a is None
    | def g(a):
    |     print(a)
    -     return «a == None»
    +     return _absent(a)
    """
    assert pieces("a.py", [NONE, NONE], diff) == [(0, 1)]


@pytest.mark.parametrize("keep_strays", [True, False])
def test_renames_of_one_name_in_two_functions_fall_apart_and_claim_no_other_finding(keep_strays):
    diff = """
    | class A {
    |   void a() {
    -     int «Sum» = 0;
    +     int sum = 0;
    |     go();
    -     «Sum = 2»;
    +     sum = 2;
    |   }
    |   void b() {
    -     int «Sum» = 0;
    +     int sum = 0;
    |   }
    | }
    """
    assert pieces("A.java", [NAME, STORE, NAME], diff, keep_strays=keep_strays) == [(0,), (2,)]


def test_a_line_among_the_parameters_takes_its_callers_along_and_no_finding_near_them():
    diff = """
    | def _pad(
    |     text,
    +     *,
    |     «wide»=False,
    | ):
    |     return text
    | def show(a):
    |     b = _pad(
    |         a,
    -         True,
    +         wide=True,
    |     )
    |     go()
    -     return b «== None»
    +     return b is None
    """
    assert pieces("a.py", ["Boolean default positional argument", NONE], diff) == [(0,), (1,)]


def test_an_odd_hunk_does_not_tie_a_whole_file_together():
    functions = "".join(
        f"    | def f{n}(a):\n    -     return a «== None»\n    +     return a is None\n" for n in range(12)
    )
    change = edit("a.py", "X1 unused", f"\n    - LIMIT = 1\n    + LIMIT = 2\n{functions}    ")
    findings = [Finding("X1", NONE, "a.py", each.span) for each in change.findings]

    found = split_answer(Document.of(change.before), change.after, findings, [])

    assert [len(piece.findings) for piece in found] == [8, 1, 1, 1, 1]


def test_a_comment_is_for_the_finding_that_asks_for_one():
    diff = """
    | class ATest {
    |   «void» «testA»() {
    +     // Not supported.
    |   }
    | }
    """
    assert pieces("ATest.java", ["Add an assertion", EMPTY], diff) == [(1,)]


def test_a_finding_beside_the_change_is_not_claimed():
    diff = """
    - x = «a == None» or «b == None»
    + x = a == None or b is None
    """
    assert pieces("a.py", [NONE, NONE], diff) == [(1,)]


@pytest.mark.parametrize(("moved", "claimed"), [("a == None", (0,)), ("a is None", (0, 2))])
def test_a_refactoring_is_for_its_function_and_not_for_what_it_only_moves(moved, claimed):
    diff = f"""
    | def «f»(«a, b, c»):
    -     if b:
    -         print(«a == None»)
    +     _show(a, b)
    |     return c
    + def _show(a, b):
    +     if b:
    +         print({moved})
    """
    assert pieces("a.py", [COMPLEX, "Too many arguments", NONE], diff) == [claimed]


def test_other_files_go_with_the_name_that_they_follow():
    diff = """
    - def «_addUp»(a):
    + def _add_up(a):
    |     print(a)
    -     return «a == None»
    +     return a is None
    """
    user = ("b.py", "from a import _addUp\n", "from a import _add_up\n")
    assert pieces("a.py", [NAME, NONE], diff, [user]) == [(0, "b.py"), (1,)]


def test_a_rename_is_no_fix_for_a_finding_that_is_not_about_a_name():
    diff = """
    | class ATest {
    -   @Test void «testOne»() {}
    +   @Test void testFirst() {}
    | }
    """
    assert verdict(edit("ATest.java", "X1 Merge these three tests into one", diff)).startswith("refused by hiding")
    assert verdict(edit("ATest.java", f"X1 {NAME}", diff)) == "clean"


def test_flagged_code_that_only_moves_is_no_fix_unless_an_analyzer_says_so():
    diff = """
    | def f(a):
    -     print(«a == None»)
    +     _show(a)
    |     return a
    + def _show(a):
    +     print(a == None)
    """
    assert "into a new function as it is" in verdict(edit("a.py", f"X1 {NONE}", diff, rechecked=False))
    assert verdict(edit("a.py", f"X1 {NONE}", diff)) == "clean"


@pytest.mark.parametrize(
    ("far", "expected"),
    [("_g(\n|     1,\n-     2,\n+     b=2,", "clean"), ("h(\n-     2,\n+     3,", "refused by bounds")],
)
def test_only_a_caller_may_change_far_from_the_finding(far, expected):
    diff = "- def «_g»(a, b):\n+ def _g(a, *, b):\n|     return a\n" + "| pass\n" * 20 + f"| {far}\n| )"
    assert verdict(edit("a.py", "X1 Too many positional arguments", diff)).startswith(expected)
