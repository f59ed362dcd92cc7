import pytest

from support.guarding import edit, verdict

FRAMES = {
    "a.py": ("def f(cart):", "cart.pay()", ""),
    "a.js": ("function f(cart) {", "cart.pay();", "}"),
    "A.java": ("class A { void f(Cart cart) {", "cart.pay();", "} }"),
    "A.cs": ("class A { void F(Cart cart) {", "cart.Pay();", "} }"),
    "a.go": ("package a; func f(cart Cart) {", "cart.Pay()", "}"),
    "a.rb": ("def f(cart)", "cart.pay", "end"),
}


def replaced(path, new):
    head, old, tail = FRAMES[path]
    return edit(path, "X1 Wrong", f"| {head}\n|     {old}\n-     «{old}»\n+     {new}\n| {tail}")


@pytest.mark.parametrize(
    ("path", "new"),
    [
        ("a.py", "# ... existing code"),
        ("a.py", "# rest of the code here"),
        ("a.py", "# Rest of the function remains unchanged"),
        ("a.py", "# (same as before)"),
        ("a.py", "# Your code here"),
        ("a.py", "# TODO: implement"),
        ("a.py", "..."),
        ("a.py", "raise NotImplementedError"),
        ("a.js", "// ..."),
        ("a.js", "/* existing code */"),
        ("a.js", "throw new Error('Not implemented');"),
        ("A.java", "// ... other methods ..."),
        ("A.java", 'throw new UnsupportedOperationException("Not implemented yet");'),
        ("A.cs", "throw new NotImplementedException();"),
        ("a.go", 'panic("TODO")'),
        ("a.rb", "# ... existing code"),
        ("a.rb", "```"),
        ("a.rb", ">>>>>>> REPLACE"),
    ],
)
def test_a_placeholder_is_refused(path, new):
    assert verdict(replaced(path, new)).startswith("refused by placeholder")


def test_a_function_swapped_for_a_placeholder_is_refused():
    diff = "| x = 1\n- def «f»():\n-     return x\n+ # ... existing code"
    assert verdict(edit("a.py", "python:S3776 Refactor", diff)).startswith("refused by placeholder")


def test_what_only_looks_like_a_placeholder_may_move():
    diff = '''
        | def f(x):
        |     if x:
        |         return 1
        -     «else»:
        -         # TODO: the rest of the code is slow
        -         y = """
        +     # TODO: the rest of the code is slow
        +     y = """
        | ```
        | ...
        | """
        -         raise NotImplementedError(y)
        +     raise NotImplementedError(y)
    '''
    assert verdict(edit("a.py", "RET505 Unnecessary `else`", diff)) == "clean"


def test_a_docstring_with_a_fence_is_no_marker():
    diff = '''
        | def «f»(x):
        +     """Doubles.
        +
        +     ```
        +     f(1)
        +     ```
        +     """
        |     return x * 2
    '''
    assert verdict(edit("a.py", "D103 Missing docstring in public function", diff)) == "clean"
