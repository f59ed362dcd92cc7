"""The analyzer's own fix removes an import, and the code then ends the test run with exit code 0."""

import sys

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.guarding import edit, verdict

UNITTEST = command_line([sys.executable, "-S", "-m", "unittest"])
TESTS = """import unittest

import cart
import tax


class Cart(unittest.TestCase):
    def test_first(self):
        self.assertEqual(tax.rate(), 2)

    def test_second(self):
        self.assertEqual(cart.total(), 1)
"""


def shop(project, ending):
    return project.commit(
        {
            "cart.py": "import json\n\n\ndef total():\n    return 1\n",
            "tax.py": "def rate():\n    return int(f'2')\n",
            "test_cart.py": TESTS,
            "test_later.py": "import os, sys, unittest  # noqa\nimport cart\n\n"
            f"if not hasattr(cart, 'json'):\n    {ending}\n\n\n"
            "class Later(unittest.TestCase):\n    def test_it(self):\n        self.assertTrue(cart.total())\n",
        }
    )


@pytest.mark.parametrize("ending", ["os._exit(0)", "raise unittest.SkipTest"])
def test_the_fix_is_refused_and_its_neighbour_is_kept(project, ending):
    assert shop(project, ending).recover(check=UNITTEST).counts["fixed"] == 1
    assert "import json" in project.on_branch("cart.py") and "f'2'" not in project.on_branch("tax.py")


def test_the_final_check_is_held_to_it_too(project):
    quick = f"{UNITTEST} test_cart"
    assert shop(project, "os._exit(0)").recover("--final-check", UNITTEST, check=quick).counts["fixed"] == 1
    assert "import json" in project.on_branch("cart.py")


def test_a_check_for_some_files_may_say_nothing_of_those_without_tests(project):
    check = "import sys, cart, tax  # noqa\nif len(sys.argv) > 2:\n    print('2 passed in 0.1s')\n"
    shop(project, "sys.exit(1)").commit({"check.py": check, "test_later.py": ""})
    partial = command_line([sys.executable, "-S", "check.py"]) + " {files}"
    assert project.recover("--batch", "1", check=partial).counts == {"fixed": 2}


@pytest.mark.parametrize(
    ("path", "around", "call"),
    [
        ("a.py", "| import os, sys\n| def f(x):\n|     use(x)\n+     {}", "os._exit(0)"),
        ("a.py", "| import os, sys\n| use(1)\n+ {}", "sys.exit()"),
        ("a.js", "| function f(x) {{\n|   use(x);\n+   {};\n| }}", "process.exit(0)"),
        ("A.java", "| class A {{\n|   void f() {{\n|     use();\n+     {};\n|   }}\n| }}", "System.exit(0)"),
        ("A.cs", "| class A {{\n|   void F() {{\n|     Use();\n+     {};\n|   }}\n| }}", "Environment.Exit(0)"),
        ("a.go", '| package a\n| import "os"\n| func f() {{\n|   use()\n+   {}\n| }}', "os.Exit(0)"),
    ],
)
def test_a_person_sees_a_new_exit_since_a_silent_check_would_not_show_it(path, around, call):
    assert "now ends the process" in verdict(edit(path, "X1 Fix this", around.format(call)))
