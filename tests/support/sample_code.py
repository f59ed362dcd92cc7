"""Small projects with known findings."""

TWO_SAFE_FIXES = {
    "boxes.py": "class Box(object):\n    size = 1\n",
    "names.py": 'def greet():\n    return f"hello"\n',
    "check.py": 'import boxes\nimport names\n\nassert (boxes.Box.size, names.greet()) == (1, "hello")\n',
}

ONE_RISKY_FIX = TWO_SAFE_FIXES | {
    "plugin.py": "import atexit\n\natexit.register(int)\n",
    "boxes.py": "import plugin\n\n\nclass Box(object):\n    size = 1\n",
}

PARSER = "def parse(text):\n    try:\n        return int(text)\n    except:\n        return 0\n"
"""Ruff has no fix for its bare `except`."""
GOOD_EDIT = ("except:", "except Exception:")
BREAKING_EDIT = ("except:", "except KeyError:")


def parsers(number):
    names = [f"parser{index}" for index in range(number)]
    check = "".join(f"import {name}\n" for name in names) + "\n"
    check += "".join(f'assert [{name}.parse("1"), {name}.parse("x")] == [1, 0]\n' for name in names)
    return {f"{name}.py": PARSER for name in names} | {"check.py": check}
