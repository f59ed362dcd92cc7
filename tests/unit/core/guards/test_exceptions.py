"""Where a rewrite that is safe in its own file is not safe in its project."""

import pytest

from support.guarding import edit, verdict

PACKAGE = {"shop/__init__.py": ""}
UNUSED = "- from collections import deque\n| LIMIT = 3"
BASE = {"shop/base.py": "class Handler: pass\nfound = Handler.__subclasses__"}
SWAP = "- from shop import boot\n| from shop import agent\n+ from shop import boot"
JS_SWAP = "- import { b } from './boot';\n| import { a } from './agent';\n+ import { b } from './boot';\n| a(b);"


def judged(path, diff, files=(), finding="X1 Wrong"):
    """An analyzer's safe fix is held to all of this, like a model's."""
    return verdict(edit(path, finding, diff, PACKAGE | dict(files), origin="analyzer"))


@pytest.mark.parametrize(
    "use",
    [
        "from shop.compat import deque",
        "from .compat import (\n    LIMIT,\n    deque as Queue,\n)",
        "from .compat import *\ndeque()",
        "import shop.compat\nshop.compat.deque()",
        "from . import compat as c\nc.deque()",
        "patch('shop.compat.deque')",
        "from shop import compat\npatch.object(compat, 'deque')",
    ],
)
def test_an_import_that_another_file_takes_is_parked(use):
    assert "which shop/other.py takes from this module" in judged("shop/compat.py", UNUSED, {"shop/other.py": use})


def test_an_import_that_moves_under_a_condition_is_gone_for_other_files():
    diff = "| import typing\n- import deque\n+ if typing.TYPE_CHECKING:\n+     import deque"
    assert "which run.py takes" in judged("shop/compat.py", diff, {"run.py": "from shop.compat import deque"})


def test_a_name_keeps_its_origin():
    def taken_from(module):
        return judged("shop/a.py", f"- from .b import f\n+ from {module} import f", {"shop/b.py": "", "shop/c.py": ""})

    assert taken_from("shop.b") == "clean"
    assert "takes `f` from `shop/c.py` in place of `shop/b.py`" in taken_from(".c")


def test_an_import_is_followed_through_a_star():
    files = {"shop/api.py": "from .compat import *", "run.py": "from shop.api import deque"}
    assert "which run.py takes" in judged("shop/compat.py", UNUSED, files)


@pytest.mark.parametrize(
    "use",
    [
        "from collections import deque\nfrom shop.compat import LIMIT",
        "from collections import deque\nfrom .compat import *\ndeque()",
        "from .compat import *",
        "from elsewhere.compat import deque",
    ],
)
def test_a_file_that_has_the_name_from_elsewhere_does_not_count(use):
    assert judged("shop/compat.py", UNUSED, {"shop/other.py": use}) == "clean"


@pytest.mark.parametrize(
    ("plugin", "works"),
    [
        ("from .base import Handler\nclass Csv(Handler): pass", True),
        ("from .base import route\n@route('/')\ndef page(): pass", True),
        ("from .base import table\ntable['csv'] = 1", True),
        ("import atexit\nif atexit:\n    atexit.register(print)", True),
        ("from . import deeper", True),
        ("import re, functools\nWORD = re.compile('a')\n@functools.cache\ndef f(): print()", False),
        ("import elsewhere\nclass Oops(ValueError): pass\nif __name__ == '__main__':\n    print()", False),
    ],
)
def test_a_module_of_the_project_is_read_to_see_whether_loading_it_does_anything(plugin, works):
    files = BASE | {"shop/plugin.py": plugin, "shop/deeper.py": "print()"}
    said = judged("shop/a.py", "| from shop import base\n- from shop import plugin", files)
    assert ("when it is loaded" in said) if works else said == "clean"


def test_a_module_that_another_import_still_loads_may_go():
    files = {"shop/plugin.py": "print()", "shop/base.py": "from . import plugin"}
    assert judged("shop/a.py", "| from shop import base\n- from shop import plugin", files) == "clean"


@pytest.mark.parametrize(
    ("path", "diff", "reason"),
    [
        ("a.py", "- import plugins\n| x = 1", "may work by being loaded"),
        ("a.py", "- import readline\n| x = 1", "may work by being loaded"),
        ("a.py", "| def f():\n-     import plugins\n|     return 1", "may work by being loaded"),
        ("shop/__init__.py", "- from os import sep\n| x = 1", "the package re-exports"),
        ("a.py", "- from typing import List\n| x = []  # type: List[int]", "a type comment or a doctest uses"),
        ("a.py", "- import os\n| def f():\n|     '>>> os.sep'", "a type comment or a doctest uses"),
        ("test_a.py", "- from base import A, SharedTests\n+ from base import A", "the test runner may collect"),
        ("a.py", "+ import elsewhere\n| x = 1", "the project does not use yet"),
        ("a.js", "- import './polyfill';\n| f();", "may work by being loaded"),
        ("a.ts", "- import 'reflect-metadata';\n| f();", "may work by being loaded"),
        ("a.js", "- const db = require('db');\n| exports.a = 1;", "may work by being loaded"),
        ("a.jsx", "- import React from 'react';\n| f(<b />);", "JSX may be compiled to use"),
        ("a.go", '| package a\n- import _ "image/png"', "may work by being loaded"),
    ],
)
def test_other_imports_that_matter(path, diff, reason):
    assert f"which {reason}" in judged(path, diff)


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("a.py", "- import os\n- import numpy as np\n| x = 1"),
        ("a.py", "- from elsewhere import a, b\n+ from elsewhere import a"),
        ("a.py", "+ import contextlib\n| x = 1"),
        ("a.js", "- const fs = require('fs');\n| exports.a = 1;"),
        ("a.js", "- const a = require('./a').a;\n+ const { a } = require('./a');"),
        ("a.ts", "- import { A } from './other';\n| export const b = 1;"),
        ("A.java", "- import java.util.List;\n| class A {}"),
        ("A.cs", "- using System.Linq;\n| class A {}"),
    ],
)
def test_other_imports_that_do_not(path, diff):
    assert judged(path, diff) == "clean"


@pytest.mark.parametrize(
    ("boot", "agent", "matters"),
    [
        ("import os\nos.environ['MODE'] = 'safe'", "", True),
        ("import sys\nsys.path.insert(0, 'lib')", "", True),
        ("from dotenv import load_dotenv\nload_dotenv()", "", True),
        ("from . import base\nbase.MODE = 1", "from .base import MODE", True),
        ("from . import base\nbase.MODE = 1", "from .base import Handler", False),
        ("import os\nos.environ['MODE'] = 'safe'", "from . import boot", False),
        ("import os\nMODE = os.getenv('MODE')\nTABLE = {}\nTABLE['a'] = 1", "", False),
    ],
)
def test_sorting_is_parked_only_where_one_module_may_see_what_the_other_does(boot, agent, matters):
    said = judged("shop/main.py", SWAP, BASE | {"shop/boot.py": boot, "shop/agent.py": agent})
    assert ("`shop/agent.py` loads before or after `shop/boot.py`" in said) if matters else said == "clean"


@pytest.mark.parametrize("suffix", [".js", ".ts"])
def test_the_order_of_a_scripts_imports(suffix):
    def swapped(boot):
        return judged(f"main{suffix}", JS_SWAP, {f"boot{suffix}": boot, f"agent{suffix}": ""})

    assert "loads before or after" in swapped("process.env.MODE = 'safe';\nexport const b = 1;")
    assert swapped("'use strict';\nfunction B() {}\nB.prototype.a = 1;\nmodule.exports = B;") == "clean"


def test_an_import_stays_below_the_statement_that_prepares_it():
    diff = "| import sys\n+ import vendored\n| sys.path.insert(0, 'lib')\n- import vendored"
    assert "`vendored` loads before or after" in judged("a.py", diff)


def test_star_imports_keep_their_order():
    assert "may bind one name" in judged("a.py", "- from b import *\n| from a import *\n+ from b import *")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("setup.py", 'setup(name="shop", python_requires=">=3.7, <4")'),
        ("setup.py", '# python_requires=">=3.9"\nsetup(python_requires=\n    ">=3.7")'),
        ("setup.cfg", "[options]\r\npython_requires = >=3.7\r\n"),
        ("pyproject.toml", "[project]\nrequires-python = '!=3.8.1,>= 3.7.2'"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.7"'),
        ("setup.py", '["Programming Language :: Python :: 3.10", "Programming Language :: Python :: 3.7"]'),
    ],
)
def test_the_oldest_python_is_read_wherever_it_is_declared(file, text):
    said = judged("shop/a.py", "- def f(a: List[int]): return\n+ def f(a: list[int]): return", {file: text})
    assert f"needs Python 3.9 for `list[...]`, but {file} declares 3.7" in said


@pytest.mark.parametrize(
    ("diff", "needs"),
    [
        ("- def f(a: Optional[int]): return\n+ def f(a: int | None): return", "3.10"),
        ("- from typing import Mapping\n+ from collections.abc import Mapping\n| x: Mapping[str, int]", "3.9"),
        ("| import datetime\n- x = datetime.timezone.utc\n+ x = datetime.UTC", "3.11"),
        ("- x = 'ab'[1:]\n+ x = 'ab'.removeprefix('a')", "3.9"),
        ("- x = zip([], [])\n+ x = zip([], [], strict=False)", "3.10"),
        ("- x = isinstance(1, (int, str))\n+ x = isinstance(1, int | str)", "3.10"),
        ("- x = print(1)\n+ x = print(_y := 1)", "3.8"),
        ("| import sys\n- x = sys.version_info >= (3, 9)\n+ x = True", "3.9"),
        ("| from __future__ import annotations\n- x: List[int]\n+ x: list[int] | None", ""),
        ("| def f():\n-     x: List[int] = []\n+     x: list[int] = []", ""),
        ("| y: list[str]\n- x: List[int]\n+ x: list[int]", ""),
        ("- x = 1 + 2\n+ x = 1 | 2", ""),
        ("- x = '%s' % 1\n+ x = f'{1}'", ""),
    ],
)
def test_code_that_the_oldest_python_cannot_run_is_parked(diff, needs):
    said = judged("a.py", diff, {"setup.py": "python_requires='>=3.7'"})
    assert f"Python {needs}" in said if needs else said == "clean"
    assert judged("a.py", diff, {"setup.py": "python_requires='>=3.11'"}) == judged("a.py", diff) == "clean"


@pytest.mark.parametrize(
    ("path", "new", "node", "parked"),
    [
        ("a.js", "f(a?.b)", "^12.22 || >=14", True),
        ("a.js", "f(a?.b)", ">= 14.0.0 < 20", False),
        ("a.ts", "f(a?.b)", ">=12", False),
        ("a.ts", "f(Object.hasOwn(a, b))", ">=12", True),
        ("a.js", "{ let c = a; }", ">=0.6", True),
    ],
)
def test_the_oldest_node(path, new, node, parked):
    said = judged(path, f"- f(a && a.b)\n+ {new}", {"package.json": f'{{"engines": {{"node": "{node}"}}}}'})
    assert "needs Node.js" in said if parked else said == "clean"


@pytest.mark.parametrize(
    ("path", "finding", "diff", "parked"),
    [
        ("a.py", "RUF100 Unused `noqa` (non-enabled: `W503`)", "- x = 1  «# noqa: W503»\n+ x = 1", True),
        ("a.py", "RUF100 Unused `noqa` (unused: `E711`)", "- x = 1  «# noqa: E711»\n+ x = 1", False),
        ("a.py", "RUF100 Unused `noqa` (unused: `E711`)", "- x = 1  «# noqa: E711 # nosec»\n+ x = 1", True),
        ("a.py", "F401 Unused", "- import «os»  # pylint: disable=unused-import\n| x = 1", True),
        ("a.py", "ERA001 Found commented-out code", "| x = []\n- «# type: list»", True),
        ("a.py", "UP009 UTF-8 declaration", "- «# coding: utf-8»\n| x = 1", False),
        ("a.js", "X1 Commented-out code", "- «/* @jsx h */»\n| f();", True),
    ],
)
def test_another_tools_directive_stays(path, finding, diff, parked):
    said = judged(path, diff, finding=finding)
    assert "which another tool may read" in said if parked else said == "clean"


@pytest.mark.parametrize(
    ("old", "new"),
    [("l\u2019unit\u00e9", "l'unit\u00e9"), ("Prix\u00a0: net", "Prix : net"), ("a <= b", "a < b"), ("\u2192", "->")],
)
def test_a_comment_keeps_each_character(old, new):
    diff = f"- # {old}\n- x = 1 == «None»\n+ # {new}\n+ x = 1 is None"
    assert verdict(edit("a.py", "E711 Comparison", diff)).startswith("refused by comments")


def test_a_comment_that_is_wrapped_anew_keeps_each_character_too():
    def wrapped(dash):
        return verdict(edit("a.py", "E501 Line too long", f"- «# net \u2014 in cents»\n+ # net {dash}\n+ # in cents"))

    assert wrapped("\u2014") == "clean"
    assert wrapped("-").startswith("refused by comments")
