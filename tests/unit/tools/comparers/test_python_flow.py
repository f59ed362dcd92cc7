import random

import pytest

from sonarremedy.tools.comparers.python.flow.module import takes_same_steps
from sonarremedy.tools.comparers.python.inside.outline import Edit, Outline
from sonarremedy.tools.comparers.python.inside.project import Project
from support.random_programs import python_pair, python_traces

SEND = """\
def send(orders, mail):
    sent = 0
    for order in orders:
        if order.paid and order.address is not None:
            try:
                label, weight = mail.label(order), order.weight
            except OSError:
                continue
            if weight > 10:
                raise ValueError(label)
            with mail.open(label) as box:
                box.put([each for each in order.items if each], key=lambda item: item.size)
            sent += 1
    return sent
"""
SPLIT = """\
_HEAVY = 10


def _is_ready(order):
    if not order.paid:
        return False
    return order.address is not None


def _weigh(mail, *, order):
    try:
        return mail.label(order), order.weight
    except OSError:
        return None


def _post(mail, order, label):
    with mail.open(label) as box:
        box.put([item for item in order.items if item], key=lambda item: item.size)


def send(orders, mail):
    count = 0
    for order in orders:
        ready = _is_ready(order)
        if not ready:
            continue
        weighed = _weigh(mail, order=order)
        if weighed is None:
            continue
        label, weight = weighed
        if weight > _HEAVY:
            raise ValueError(label)
        _post(mail, order, label)
        count += 1
    return count
"""
METHOD = "class Cart:\n    def total(self, a):\n        return self.__tax(a) + 1\n"
HELPED = (
    METHOD.replace("self.__tax(a)", "self._taxed(a)") + "\n    def _taxed(self, a):\n        return self.__tax(a)\n"
)
OUTSIDE = METHOD.replace("self.__tax(a)", "_taxed(self, a)") + "\n\ndef _taxed(self, a):\n    return self.__tax(a)\n"
PLAIN, LATE = "def f(a):\n    return a.go()\n", "def f(a):\n    return _go(a)\n{}\ndef _go(a):\n    return a.go()\n"
FLAG = "def _pad(a, wide=False):\n    return a.pad(wide)\n\n\ndef f(a):\n    return _pad(a, True)\n"
KEYWORD = FLAG.replace("a, wide", "a, *, wide").replace("a, True", "a, wide=True")
CAUGHT = "def f(a):\n    try:\n        a.go()\n    except OSError as error:\n        raise ValueError(a){}\n"


def body(*lines, helper=()):
    helper = "def _part(a, x=None):\n" * bool(helper) + "".join(f"    {line}\n" for line in helper)
    return helper + "def f(a):\n" + "".join(f"    {line}\n" for line in lines)


WRAPPER = body("def inner(x):", "    if x:", "        if a:", "            a(x)", "return inner")
MERGED = body("def inner(x):", "    if x and a:", "        a(x)", "return inner")

SCRIPT = "import sys\nif __name__ == '__main__':\n    {}\n    print(name)\n"
BRANCHED = SCRIPT.format("if sys.argv[1:]:\n        name = sys.argv[1]\n    else:\n        name = 'a'")

SAME = {
    "a script's own statements": (BRANCHED, SCRIPT.format("name = sys.argv[1] if sys.argv[1:] else 'a'")),
    "an edit inside a closure": (WRAPPER, MERGED),
    "a function that is split up": (SEND, SPLIT),
    "helpers that are inlined": (SPLIT.replace("_HEAVY = 10\n", "").replace("_HEAVY", "10"), SEND),
    "a method": (METHOD, HELPED),
    "a helper that comes later": (PLAIN, LATE.format("")),
    "an argument that gets its name": (FLAG, FLAG.replace("a, True", "a, wide=True")),
    "a keyword-only flag": (FLAG, KEYWORD),
    "a cause that was the context": (CAUGHT.format(""), CAUGHT.format(" from error")),
    "a handler that only raises again": (body("try:", "    a()", "except OSError:", "    raise"), body("a()")),
    "a needless branch": (
        body("if a is str:", "    return 1", "if a is int:", "    return 2", "return 1"),
        body("return 2 if a is int else 1"),
    ),
    "a generator that is used up at once": (
        body("for x in a:", "    a.go(any(x > y for y in a))"),
        body("for x in a:", "    _part(a, x)", helper=["a.go(any(x > y for y in a))"]),
    ),
}
SLIPS = {
    "another constant": ("= 10", "= 11"),
    "a constant of another type": ("= 10", "= 10.0"),
    "a result that is lost": ("return order.address", "order.address"),
    "swapped results": ("label, weight = weighed", "weight, label = weighed"),
    "swapped arguments": ("_post(mail, order, label)\n", "_post(mail, label, order)\n"),
    "a missing argument": ("_post(mail, order, label)\n", "_post(mail, order)\n"),
    "an argument that is not passed on": ("order, label)", "order)"),
    "a break for a continue": ("None:\n            continue", "None:\n            break"),
    "a wider handler": ("OSError", "Exception"),
    "a truth test for an identity": ("order.address is not None", "order.address"),
    "a count that starts again": ("count += 1", "count = 1"),
    "another closure": ("item.size", "-item.size"),
    "a helper with a decorator": ("def _post", "@cache\ndef _post"),
    "a helper that is a generator": ("        box.put(", "        yield box.put("),
    "a helper that is not awaited": ("def _post", "async def _post"),
    "a helper that nothing calls": ("_HEAVY = 10", "_HEAVY = 10\ndef _idle(): ..."),
    "a helper that a test runner collects": ("_post", "test_post"),
    "a constant that is rebound": ("    count = 0", "    global _HEAVY\n    count = 0"),
    "another default": ("orders, mail)", "orders, mail=None)"),
}
OTHER = {name: (SEND, SPLIT.replace(*slip)) for name, slip in SLIPS.items()} | {
    "a slip in a script": (BRANCHED, SCRIPT.format("name = 'a' if sys.argv[1:] else sys.argv[1]")),
    "a module's variable that goes": ("x = f()\ny = x\n", "y = f()\n"),
    "a module's variable with another name": ("x = 1\nf(x)\n", "y = 1\nf(y)\n"),
    "a module's docstring": ("'One.'\nf()\n", "'Two.'\nf()\n"),
    "a module's annotation": ("x: int = 1\n", "x: str = 1\n"),
    "imports in another order": ("import a\nimport b\n", "import b\nimport a\n"),
    "a class's other value": ("class A:\n    x = 1\n", "class A:\n    x = 2\n"),
    "a slip inside a closure": (WRAPPER, MERGED.replace("x and a", "x or a")),
    "a closure with another name": (WRAPPER, MERGED.replace("inner", "wrapper")),
    "a private name outside its class": (METHOD, OUTSIDE),
    "a method that may replace a library's": tuple(each.replace("Cart", "Cart(Thread)") for each in (METHOD, HELPED)),
    "a method that a prefix may find": tuple(e.replace("_taxed", "_on_tax") + "'_on_'\n" for e in (METHOD, HELPED)),
    "a helper that comes too late": (PLAIN + "f(1)\n", LATE.format("f(1)")),
    "an argument that gets another's name": (FLAG, FLAG.replace("a, True", "a=True, wide=a")),
    "a call that no longer fits": tuple(each + "_pad(1, 2)\n" for each in (FLAG, KEYWORD)),
    "a cause that is hidden": (CAUGHT.format(""), CAUGHT.format(" from None")),
    "a cause that code reads": tuple(CAUGHT.format(each) + "e.__cause__\n" for each in ("", " from error")),
    "an assignment that stays in the helper": (
        body("x = 1", "if a:", "    x = 2", "return x"),
        body("x = 1", "_part(a, x)", "return x", helper=["if a:", "    x = 2"]),
    ),
    "a variable that may be unset": (
        body("if a.go():", "    x = 1", "if a.b:", "    return x"),
        body("if a.go():", "    x = 1", "return _part(a, x)", helper=["if a.b:", "    return x"]),
    ),
    "a closure that saw later values": (
        body("for x in a:", "    a.add(lambda: x)"),
        body("for x in a:", "    _part(a, x)", helper=["a.add(lambda: x)"]),
    ),
    "a closure that saw a later value": (
        body("x = 1", "a.add(lambda: x)", "x = 2", "a.go(x)"),
        body("_part(a, 1)", "a.go(2)", helper=["a.add(lambda: x)"]),
    ),
    "a warning from another depth": (body("warn(a)"), body("_part(a)", helper=["warn(a)"])),
    "an object that a variable kept alive": (body("app = App()", "a.go()"), body("App()", "a.go()")),
    "a temporary file that dies with its helper": (
        body("x = NamedTemporaryFile()", "return open(x.name)"),
        body("return open(_part(a))", helper=["x = NamedTemporaryFile()", "return x.name"]),
    ),
    "a call that leaves its handler": (
        body("try:", "    a.go()", "except OSError:", "    a.report()"),
        body("try:", "    a.go()", "    return", "except OSError:", "    pass", "a.report()"),
    ),
    "a handler that shielded from a wider one": (
        body("try:", "    a()", "except OSError:", "    raise", "except Exception:", "    pass"),
        body("try:", "    a()", "except Exception:", "    pass"),
    ),
    "a yield that never ran": (body("return", "yield"), body("return")),
    "one list for two": (body("return [], []"), body("x = []", "return x, x")),
    "a global that a call may change": (body("a.go()", "return mode"), body("x = mode", "a.go()", "return x")),
}


def alike(root, before, after):
    project = Project(str(root), [file.name for file in root.iterdir()])
    return takes_same_steps(project, Edit("shop.py", Outline(before.encode()), Outline(after.encode())))


@pytest.mark.parametrize("name", SAME)
def test_rearranged_code_takes_the_same_steps(tmp_path, name):
    assert alike(tmp_path, *SAME[name])


@pytest.mark.parametrize("name", OTHER)
def test_code_that_may_do_something_else_is_not_proven(tmp_path, name):
    assert OTHER[name][1] != SPLIT
    assert not alike(tmp_path, *OTHER[name])


def test_a_helper_that_another_file_may_replace_is_not_proven(tmp_path):
    (tmp_path / "other.py").write_text("class Gift(Cart):\n    def _taxed(self, a): ...\n")
    assert not alike(tmp_path, METHOD, HELPED)


def test_random_programs_that_are_proven_alike_do_run_alike(tmp_path):
    proven = differing = 0
    for seed in range(150):
        before, after = python_pair(random.Random(seed))
        is_same = python_traces(before) == python_traces(after)
        differing += not is_same
        if alike(tmp_path, before, after):
            proven += 1
            assert is_same, f"{before}\n{after}"
    assert min(proven, differing) > 25
