from pathlib import Path

import pytest

from sonarremedy.tools.comparers.python.inside.outline import Edit, Outline
from sonarremedy.tools.comparers.python.inside.project import Project
from sonarremedy.tools.comparers.python.inside.same_code import is_same_code

HELPER = "def _area(w, unused):\n    return w\n\n\ndef area(w):\n    return _area(w, 1)\n"
TYPED = "from typing import List\n\n\ndef first(items: List[int]):\n    return items[0]\n"
MODERN = ("from typing import List\n", "", "List[", "list[")
RECORD = "from dataclasses import dataclass\nfrom typing import ClassVar\n\n\n@dataclass\nclass P:\n    x: int = 0\n"
TEST = "class T(Base):\n    def testAdd(self):\n        assert 1\n"
LATE = "import os\n\n\ndef test_a():\n    from fractions import Fraction\n\n    assert Fraction(1)\n"
HOIST = ("    from fractions import Fraction\n", "", "import os\n", "import os\nfrom fractions import Fraction\n")
ALIASED = "from textwrap import TextWrapper as OTW\n\n\ndef f():\n    return OTW()\n"
TABLE = HELPER + "\n\n_SHAPES = {'flat': partial(_area, 1)}\n"

SAME = {
    "a parameter of a function in a table": (TABLE, "unused", "_unused"),
    "a standard import that moves to the top": (LATE, *HOIST),
    "an import's alias": (ALIASED, " as OTW", "", "OTW()", "TextWrapper()"),
    "a local's name": ("def f(a):\n    l = a + 1\n    return [l for _ in a]\n", "l =", "n =", "[l", "[n"),
    "an else after a return": (
        "def f(a):\n    if a:\n        return 1\n    else:\n        return 2\n",
        "else:\n        ",
        "",
    ),
    "an idle pass": ("def f(a):\n    a.go()\n    pass\n", "    pass\n", ""),
    "a private parameter": (HELPER, "unused", "_unused"),
    "an annotated private parameter": (HELPER.replace("unused", "unused: int"), "unused", "_unused"),
    "a private function's name": (HELPER, "_area", "_surface"),
    "a sort key's parameter": ("def f(a):\n    return sorted(a, key=lambda l: l[0])\n", "l: l", "row: row"),
    "annotations": (TYPED, *MODERN),
    "a field's type": (RECORD, "x: int", "x: float"),
    "a docstring": ("def f():\n    return 1\n", "    return", '    """One."""\n    return'),
    "a test's name": (TEST, "testAdd", "test_add"),
}
OTHER = {
    "a parameter that a table's user names": (TABLE + "_SHAPES['flat'](unused=1)\n", "unused)", "_unused)"),
    "a parameter that is named through a variable": (
        TABLE + "def draw(): ...\ndef show():\n    draw = _SHAPES['flat']\n    draw(unused=1)\n",
        "unused)",
        "_unused)",
    ),
    "a parameter that a table's user may name": (TABLE + "_SHAPES['flat'](**options)\n", "unused", "_unused"),
    "a parameter of a function in a public table": (TABLE.replace("_SHAPES", "SHAPES"), "unused", "_unused"),
    "an import that some systems lack": tuple(each.replace("fractions", "sqlite3") for each in (LATE, *HOIST)),
    "an import that now hides another name": (LATE + "\n\ndef g():\n    return Fraction\n", *HOIST),
    "an import that something else rebinds": (LATE + "\n\nFraction = int\n", *HOIST),
    "an import that a test replaces": (LATE + "\n\npatch('fractions.Fraction')\n", *HOIST),
    "an import that is just dropped": (LATE, *HOIST[:2]),
    "an alias that hides a builtin": (ALIASED + "\n\nlen('')\n", "OTW", "len"),
    "an alias for something else": (ALIASED, "TextWrapper as OTW", "wrap", "OTW()", "wrap()"),
    "half a rename": ("def f(a):\n    id = a\n    return id\n", "id =", "key ="),
    "an int for a bool": ("def f():\n    return 1\n", "1", "True"),
    "the sign of zero": ("def f():\n    return 0.0\n", "0.0", "-0.0"),
    "an assertion": ("def f(a):\n    assert a\n    return a\n", "    assert a\n", ""),
    "a local that locals() shows": ("def f(a):\n    l = a\n    return '%(l)s' % locals()\n", "l =", "n ="),
    "a public parameter": ("def f(unused):\n    return 1\n\n\nf(1)\n", "unused", "_unused"),
    "a parameter that is passed by name": (HELPER.replace("w, 1", "w, unused=1"), "unused)", "_unused)"),
    "a parameter of a callback": (HELPER + "\n\nregister(_area)\n", "unused", "_unused"),
    "a parameter of a lambda that is handed out": ("def f():\n    return lambda l: l\n", "l: l", "n: n"),
    "a private function that is found by name": (HELPER + "\n\nglobals()['_' + 'area']\n", "_area", "_surface"),
    "annotations under a decorator": (TYPED.replace("def ", "@route\ndef "), *MODERN),
    "an annotation that raises": (TYPED, "List[int]", "Missing[int]"),
    "a field that becomes a constant": (RECORD, "x: int", "x: ClassVar[int]"),
    "a field that is lost": (RECORD, "x: int", "x"),
    "a model's field": ("class P(Model):\n    x: int = 0\n", "int", "float"),
    "a doctest": ('def f():\n    """\n    >>> f()\n    """\n', ">>> f()", "Nothing."),
    "a test that is no longer found": (TEST, "testAdd", "check_add"),
    "a test that hides another": (TEST + "\n    def test_add(self):\n        assert 2\n", "testAdd", "test_add"),
}


def same(root: Path, source, *texts, path="test_code.py"):
    after = source
    for old, new in zip(texts[::2], texts[1::2], strict=True):
        assert old in after
        after = after.replace(old, new)
    project = Project(str(root), [file.name for file in root.iterdir()])
    return is_same_code(project, Edit(path, Outline(source.encode()), Outline(after.encode())))


@pytest.mark.parametrize("name", SAME)
def test_what_no_caller_can_see_is_the_same_code(tmp_path, name):
    assert same(tmp_path, *SAME[name])


@pytest.mark.parametrize("name", OTHER)
def test_what_a_caller_can_see_is_other_code(tmp_path, name):
    assert not same(tmp_path, *OTHER[name])


@pytest.mark.parametrize(
    ("name", "neighbour"),
    [
        ("annotations", "import typer\n"),
        ("annotations", "hints = get_type_hints(first)\n"),
        ("annotations", "from shapes import List\n"),
        ("a private parameter", "from shapes import _area\n\n_area(1, unused=2)\n"),
        ("a private function's name", "from shapes import _area\n"),
        ("a docstring", "print(shapes.f.__doc__)\n"),
    ],
)
def test_another_file_may_see_it(tmp_path, name, neighbour):
    (tmp_path / "other.py").write_text(neighbour)
    assert not same(tmp_path, *SAME[name], path="shapes.py")


@pytest.mark.parametrize(
    ("shop", "expected"),
    [
        ("def total(): ...\n", True),
        ("total = None\n", False),
        ("def total(): ...\ndef reset():\n    global total\n", False),
        ("import test_code\ndef total(): ...\n", False),
    ],
)
def test_an_import_of_a_loaded_module_may_move_to_the_top(tmp_path, shop, expected):
    (tmp_path / "shop.py").write_text(shop)
    source = "from shop import tax\n\n\ndef test_a():\n    from shop import total\n\n    assert total(tax)\n"
    assert same(tmp_path, source, "    from shop import total\n", "", "import tax", "import tax, total") == expected
