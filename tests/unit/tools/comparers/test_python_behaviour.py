import pytest

from sonarremedy.tools.runners.choice import best_runner
from support.python_lab import python_lab, said

confined = pytest.mark.skipif(not best_runner().confines, reason="Changed inputs are tried only in a sandbox.")

SHOP = """\
import asyncio
import contextlib
import functools
import logging
import os
import threading
import time

log = logging.getLogger("shop")
_UNSET = object()
LIMITS = dict(low=1, high=9)
HOME = dict(path=os.environ.get("SHOP_HOME"))
_issued = []


def price_of(prices, name, fallback=_UNSET):
    if name in prices:
        return prices[name]
    if fallback is not _UNSET:
        return fallback
    raise LookupError(name)


def shipping(order):
    if order["paid"] and order["address"]:
        return 9 if order["weight"] > 10 else 5
    return None


def issue(number: int):
    _issued.append(number)
    log.info("issued %s" % number)


def paid(orders):
    for order in orders:
        if order > 0:
            yield order


async def fetch(source, key):
    value = await source(key)
    await asyncio.sleep(30)
    return value


def retried(function):
    @functools.wraps(function)
    def wrapper(count):
        if count != 0:
            return function(count)
        return None

    return wrapper


@contextlib.contextmanager
def opened(door):
    try:
        yield door
    finally:
        door.append("shut")


def announce(mailer, names):
    for index in range(len(names)):
        mailer.send(names[index])


def stamp(text):
    return "%s %s" % (text, time.time_ns())


def purge(path):
    if path != None:
        os.remove(path)


def untested(count: int, names: list):
    if count >= 3:
        return names[:count]
    return []


def rare(code):
    id = code * 2
    if hash(code) == 123456789:
        return id + "!"
    return id


def columns(row):
    return list(row.keys()) if hasattr(row, "keys") else []


def twins(items, loose=False):
    return list(zip(items, list(items)))


def sized(size, unit: str, names: "list[str]", counts):
    if size not in (1, 2):
        raise ValueError("no size %r" % size)
    labels = ["<%s>" % name for name in names] + ["[%s]" % key for key in counts]
    return "in %s" % unit, "%s names" % len(names), labels


def parse(text):
    try:
        return int(text)
    except:
        return 0


class Account:
    def __init__(self):
        self.lock = threading.Lock()
        self.__balance = 0
        self.history = []

    def deposit(self, amount):
        with self.lock:
            self.__balance = self.__balance + amount
        self.history = self.history + [amount]

    @property
    def is_empty(self):
        return True if self.__balance == 0 else False
"""
CHECK = """\
import asyncio, os, subprocess, sys
from unittest import mock
import shop

class Order(dict):
    pass

async def source(key):
    return key * 2

shop.price_of({"tea": 2}, "tea")
shop.shipping(Order(paid=True, address="x", weight=20))
subprocess.run([sys.executable, "-c", "import shop; shop.issue(7)"], check=True)
list(shop.paid([1, 2]))
with mock.patch("asyncio.sleep", source):
    asyncio.run(shop.fetch(source, 2))
shop.retried(lambda count: count + 1)(30)
with shop.opened([]):
    shop.announce(mock.Mock(), ["a", "b"])
shop.stamp("a"), shop.rare("a"), shop.parse("1"), shop.twins([1, 2]), shop.columns({"a": 1})
shop.sized(1, "cm", ["a"], {"b": 1})
open("litter.txt", "w").close()
shop.purge("litter.txt")
account = shop.Account()
account.deposit(5), account.is_empty
"""
SHIPPING = 'if order["paid"] and order["address"]:\n        return 9 if order["weight"] > 10 else 5\n    return None\n'
EXTRACTED = (
    'if {}:\n        return None\n    return _cost(order["weight"])\n\n\ndef _cost(kg):\n    return 9 if kg {} else 5\n'
)
NAMES = "for index in range(len(names)):\n        mailer.send(names[index])"
FALLBACK = "if fallback is not _UNSET:\n        return fallback\n    raise LookupError(name)"
SAME = "same_behaviour"
EDITS = {
    "sentinel": (SAME, FALLBACK, "if fallback is _UNSET:\n        raise LookupError(*[name])\n    return fallback"),
    "other error": ("raises KeyError(", "raise LookupError", "raise KeyError"),
    "helper": (SAME, SHIPPING, EXTRACTED.format('not order["paid"] or not order["address"]', "- 10 > 0")),
    "only rearranged": ("same_code", SHIPPING, EXTRACTED.format('not order["paid"] or not order["address"]', "> 10")),
    "boundary": (
        "gave `5`, and now gives `9`",
        SHIPPING,
        EXTRACTED.format('not (order["paid"] and order["address"])', ">= 10"),
    ),
    "logging": (SAME, '"issued %s" % number', '"issued %s", number'),
    "log level": (".debug('issued 7')", "log.info", "log.debug"),
    "module state": ("with _issued = [7]", "_issued.append(number)", "_issued.extend([number] * 2)"),
    "generator": (
        SAME,
        "for order in orders:\n        if order > 0:\n            yield order",
        "yield from (o for o in orders if o > 0)",
    ),
    "laziness": ("paid(iter(", "for order in orders:", "for order in list(orders):"),
    "async": (SAME, "value = await source(key)", "pending = source(*[key])\n    value = await pending"),
    "shorter wait": ("wait(3", "sleep(30)", "sleep(3)"),
    "closure": (
        SAME,
        "if count != 0:\n            return function(count)\n        return None",
        "return None if count == 0 else function(count)",
    ),
    "closure's recorded call": ("retried(<function>)(30)", "function(count)", "function(count + 1)"),
    "closure's condition": ("retried(<function>)(-1)", "count != 0", "count > 0"),
    "clean-up": (
        "with door = ",
        'try:\n        yield door\n    finally:\n        door.append("shut")',
        'yield door\n    door.append("shut")',
    ),
    "mock": (SAME, NAMES, "for name in names:\n        mailer.send(name)"),
    "order of calls": (
        "mock.send('b'), mock.send('a')",
        NAMES,
        "for name in reversed(names):\n        mailer.send(name)",
    ),
    "time": ("does not give the same answer twice", '"%s %s" % (text, time.time_ns())', 'f"{text} {time.time_ns()}"'),
    "files": ("writes to files", "path != None", "path is not None"),
    "built inputs": (
        SAME,
        "if count >= 3:\n        return names[:count]\n    return []",
        "return names[:count] if 3 <= count else []",
    ),
    "built difference": ("differs: `untested(3, ", "count >= 3", "count > 3"),
    "unreached": ("No input reaches `", 'id + "!"', 'f"{id}!"'),
    "half a rename": ('No input reaches `return id + "!"`', "id = code", "key = code", "return id\n", "return key\n"),
    "row with keys": ("may never occur", "row.keys()", "row"),
    "a tuple to format": ("may never occur", '"no size %r" % size', 'f"no size {size!r}"'),
    "a tuple as a key": ("may never occur", '"[%s]" % key', 'f"[{key}]"'),
    "declared as no tuple": (SAME, '"in %s" % unit', 'f"in {unit}"', '"<%s>" % name', 'f"<{name}>"'),
    "a format that rounds": ("differs: `sized(", '"no size %r" % size', 'f"no size {size:.0f}"'),
    "never a tuple": (SAME, '"%s names" % len(names)', 'f"{len(names)} names"'),
    "spelled default": (SAME, "list(items))", "list(items), strict=False)"),
    "idle constant": (
        "would notice if `False`",
        "list(zip(items, list(items)))",
        "[*zip(items, list(items)), False][:-1]",
    ),
    "bare except": (SAME, "except:", "except Exception:"),
    "few errors": ("changes which errors are caught", "except:", "except (ValueError, TypeError, OverflowError):"),
    "private state": (SAME, "self.__balance = self.__balance + amount", "self.__balance += amount"),
    "lock": ("under a lock", "        self.history = self.history +", "            self.history = self.history +"),
    "property": (SAME, "True if self.__balance == 0 else False", "self.__balance == 0"),
    "constant": (SAME, "dict(low=1, high=9)", '{"low": 1, "high": 9}'),
    "wrong constant": ("differs: `shop.LIMITS`", "dict(low=1, high=9)", '{"low": 1, "high": 8}'),
    "environment": ("more than one load can show", 'dict(path=os.environ.get("SHOP_HOME"))', '{"path": None}'),
    "new import": (SAME, "import os\n", "import operator\nimport os\n", "count != 0", "operator.ne(count, 0)"),
    "hidden builtin": ("what `len` means", "import os\n", "import os\nfrom math import fsum as len\n"),
    "parameters": ("changes the parameters", "def rare(code)", "def rare(code, *rest)"),
    "local's name": ("same_code", "value = await", "found = await", "return value", "return found"),
}


@confined
def test_edits_of_every_kind_are_judged_with_one_run_of_the_checks(tmp_path):
    lab, runs = python_lab(tmp_path, {"shop.py": SHOP, "check.py": CHECK, "litter.txt": ""})
    verdicts = said(lab, {name: ("shop.py", *texts) for name, (_, *texts) in EDITS.items()})
    assert {name: verdict for name, verdict in verdicts.items() if EDITS[name][0] not in verdict} == {}
    again = {name: ("shop.py", *EDITS[name][1:]) for name in ("boundary", "mock", "unreached")}
    assert said(lab, again) == {name: verdicts[name] for name in again}
    assert len(runs) == 1


@confined
def test_a_tolerance_and_a_method_of_a_replaced_class_are_not_the_same(tmp_path):
    box = "class Box:\n    def __eq__(self, other):\n        return other == 1\n\n"
    box += "    def __ne__(self, other):\n        return not self == other\n"
    rate = "import math\n\n\ndef rate(stop):\n    stop = float(stop)\n    return 0 if stop == 0.0 else 1 / stop\n"
    check = "import rates, spare\nrates.rate(0), rates.rate(4), spare.Box() != 1, spare.Box() != 2\n"
    files = {"rates.py": rate, "boxes.py": box, "spare.py": f"{box}\n\nfrom boxes import Box\n", "check.py": check}
    edits = {
        "tolerance": ("rates.py", "stop == 0.0", "math.isclose(stop, 0.0, abs_tol=1e-09)"),
        "recursion": ("spare.py", "not self == other", "self != other"),
    }
    verdicts = said(python_lab(tmp_path, files)[0], edits)
    assert verdicts["tolerance"].startswith("differs: `rate(1e-13)`")
    assert "has another `Box.__ne__`" in verdicts["recursion"]


NEAR = """\
import re
from collections.abc import Mapping


def pages(rows):
    page = []
    for row in rows:
        page.append(row)
        if len(page) == 2:
            yield page
            page = []


def copies(rows):
    for row in rows:
        yield row.copy()


def titles(section):
    found = [section["title"]]
    for part in section.get("parts", ()):
        found = found + titles(part)
    return found


def digits(number):
    return [number] if number < 10 else digits(number // 10) + [number % 10]


def is_count(value):
    return type(value) == int


def size(value):
    return len(value) if isinstance(value, Mapping) or isinstance(value, list) else 0


def ratio(row):
    try:
        return float(row["ratio"])
    except (KeyError, OverflowError):
        return 0


def lines(text):
    return list(text.splitlines())


def is_named(text, name):
    return text.lower() == name.lower()


def share(total, parts=None):
    if parts is None:
        parts = len(str(total))
    return "%s parts" % (parts,) if parts > 3 else total


def is_slug(text):
    return bool(re.match("[a-z0-9]{1,}$", text))
"""
NEAR_CHECK = """\
from near import *
list(pages([1, 2, 3])), list(copies([{"a": 1}])), titles({"title": "a", "parts": [{"title": "b"}]}), digits(12)
is_count(1), is_count("a"), size({"a": 1}), size([1]), size(1), ratio({"ratio": "1"}), ratio({}), lines("a\\nb")
is_named("a", "A"), is_named("a", "b"), share(10000), share(1), is_slug("a"), is_slug("!")
"""
TWO_TESTS = "isinstance(value, Mapping) or isinstance(value, list)"
NEAR_EDITS = {
    "an item is used again": ("afterwards([[3]])", "            page = []", "            page.clear()"),
    "a fresh item": (SAME, "            page = []", "            page = list()"),
    "an item is no copy": ("differs: `copies(", "row.copy()", "row"),
    "one level": ("differs: `titles(", "found = found + titles(part)", 'found.append(part["title"])'),
    "every level": (SAME, "found = found + titles(part)", "found += titles(part)"),
    "a number's levels": (SAME, "digits(number // 10)", "digits(divmod(number, 10)[0])"),
    "subclasses": ("whether a subclass passes", "type(value) == int", "isinstance(value, int)"),
    "the class itself": (SAME, "== int", "is int"),
    "fewer classes": ("which classes pass", TWO_TESTS, "isinstance(value, (dict, list))"),
    "merged tests": (SAME, TWO_TESTS, "isinstance(value, (Mapping, list))"),
    "a rare error": ("which errors are caught", "(KeyError, OverflowError)", "KeyError"),
    "the same errors": (SAME, "(KeyError, OverflowError)", "(OverflowError, KeyError)"),
    "other line ends": ("differs: `lines(", "list(text.splitlines())", 'text.split("\\n") if text else []'),
    "the same lines": (SAME, "list(text.splitlines())", "text.splitlines(keepends=False)"),
    "a computed default": ("`share(", '"%s parts" % (parts,)', 'f"{parts:.0f} parts"'),
    "folded case": ("changes case in another way", "lower()", "casefold()"),
    "another pattern": ("rewrites a regular expression", "0-9", "0-8"),
    "a respelled pattern": (SAME, "{1,}", "+"),
}


@confined
def test_edits_that_differ_only_on_inputs_far_from_the_recorded_ones_are_not_the_same(tmp_path):
    lab, _ = python_lab(tmp_path, {"near.py": NEAR, "check.py": NEAR_CHECK})
    verdicts = said(lab, {name: ("near.py", *texts) for name, (_, *texts) in NEAR_EDITS.items()})
    assert {name: verdict for name, verdict in verdicts.items() if NEAR_EDITS[name][0] not in verdict} == {}


UNSEEN = """\
import datetime
import logging
import os
import pathlib

STOCK = "%03d in stock"


def count():
    return 123


def left(name):
    return "%s: %d left" % (name, count())


def stock():
    return STOCK % (count(),)


def tell():
    logging.info(f"{count()!r} or {count():.1f}")


def book(session, journal, rows):
    with session, journal:
        rows.append(1)
        rows.append(len(rows))


def save(store, row):
    with store.session() as session:
        session.add(dict(row.items()))


def preview(text, rows):
    return text[:700], rows[:400]


def hour(seconds):
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).hour


def ending(name):
    return os.path.splitext(name)[1]


def adders(steps):
    return [lambda number, step=step: number + step for step in steps]


LOUD = False


def shout():
    global LOUD
    LOUD = True


def settings(name):
    return [name, LOUD]


class Shape:
    sides = 4

    def corners(self, count):
        return type(self)(), count * self.sides
"""
UNSEEN_CHECK = """\
from contextlib import nullcontext
from unittest.mock import MagicMock
from unseen import *
left("a"), stock(), tell(), book(nullcontext(), nullcontext(), []), save(MagicMock(), {"a": 1})
preview("ab", [1]), hour(5), ending("a.txt"), adders([1, 2]), settings("a"), Shape().corners(2)
"""
LEFT, TOLD = '"%s: %d left" % (name, count())', 'f"{count()!r} or {count():.1f}"'
UNSEEN_EDITS = {
    "rounded": ("another format", LEFT, 'f"{name}: {count():.0f} left"'),
    "grouped": ("another format", LEFT, '"{}: {:,} left".format(name, count())'),
    "whole": (SAME, LEFT, 'f"{name}: {count():d} left"'),
    "padded with spaces": ("another format", "STOCK % (count(),)", 'f"{count():3} in stock"'),
    "padded alike": (SAME, "STOCK % (count(),)", 'f"{count():03} in stock"'),
    "not quoted": ("another format", TOLD, '"%s or %.1f", count(), count()'),
    "logged alike": (SAME, TOLD, '"%r or %.1f", count(), count()'),
    "another order of contexts": ("`__enter__`", "session, journal:", "journal, session:"),
    "out of the block": ("`__exit__`", "    rows.append(len(rows))", "rows.append(len(rows))"),
    "in the block": (SAME, "rows.append(len(rows))", "rows.extend([len(rows)])"),
    "a mock as a context": (SAME, "dict(row.items())", "{key: each for key, each in row.items()}"),
    "a long text": ("differs: `preview(", "text[:700]", "text[:600]"),
    "a long list": ("differs: `preview(", "rows[:400]", "rows[:]"),
    "local time": ("differs: `hour(", ", datetime.timezone.utc", ""),
    "an empty part": ("differs: `ending(", "os.path.splitext(name)[1]", "pathlib.Path(name).suffix"),
    "a variable read once": (
        "no longer reads `LOUD`",
        "def settings(name):\n    return [name, LOUD]",
        "_LOUD = LOUD\n\n\ndef settings(name):\n    return [name, _LOUD]",
    ),
    "the base's member": ("a subclass can replace `sides`", "self.sides", "Shape.sides"),
    "the base itself": ("a subclass is used", "type(self)()", "Shape()"),
    "the object's member": (SAME, "count * self.sides", "self.sides * count"),
    "functions in a list": (SAME, "number + step", "step + number"),
    "other functions in a list": ("differs: `adders([1, 2])` gave", "number + step", "number - step"),
}


@confined
def test_edits_that_the_checks_own_values_and_surroundings_hide_are_not_the_same(tmp_path):
    lab, _ = python_lab(tmp_path, {"unseen.py": UNSEEN, "check.py": UNSEEN_CHECK})
    verdicts = said(lab, {name: ("unseen.py", *texts) for name, (_, *texts) in UNSEEN_EDITS.items()})
    assert {name: verdict for name, verdict in verdicts.items() if UNSEEN_EDITS[name][0] not in verdict} == {}


@confined
def test_new_code_is_not_blamed_for_failing_on_the_old_form_of_its_variable(tmp_path):
    source = "_last = 0\n\n\ndef next_id():\n    global _last\n    _last += 1\n    return _last\n"
    lab, _ = python_lab(tmp_path, {"ids.py": source, "check.py": "import ids\nids.next_id()\n"})
    boxed = ("= 0", "= [0]", "    global _last\n", "", "_last += 1", "_last[0] += 1", "return _last", "return _last[0]")
    verdicts = said(lab, {"boxed": ("ids.py", *boxed), "skips": ("ids.py", "+= 1", "+= 2")})
    assert "a person has to judge" in verdicts["boxed"] and verdicts["skips"].startswith("differs")


@confined
def test_an_example_writes_dates_as_code_does_and_says_what_is_shared(tmp_path):
    source = "def shifts(day):\n    return [[day] for _ in 'ab']\n"
    check = "import datetime, rota\nrota.shifts(datetime.date(2024, 1, 2))\n"
    lab, _ = python_lab(tmp_path, {"rota.py": source, "check.py": check})
    verdict = said(lab, {"edit": ("rota.py", "[[day] for _ in 'ab']", "[[day]] * 2")})["edit"]
    assert "`shifts(date(2024, 1, 2))`" in verdict and "`[[date(2024, 1, 2)], <a shared object>]`" in verdict


@confined
def test_changed_inputs_do_not_touch_the_worktree(tmp_path):
    source = "import shutil\n\n\ndef wipe(path):\n    if len(path) < 3:\n        shutil.rmtree(path or '.', True)\n"
    lab, _ = python_lab(tmp_path, {"wipe.py": source, "check.py": "import wipe\nwipe.wipe('long')\n"})
    assert "writes to files" in said(lab, {"edit": ("wipe.py", "< 3", "<= 2")})["edit"]
    assert lab.worktree.read("check.py")


def test_with_no_sandbox_recorded_calls_can_refuse_an_edit_but_not_prove_one(tmp_path):
    source = "# With lone carriage returns.\rdef absent(value):\r    return value == None\r"
    files = {"a.py": source, "check.py": "import a\na.absent(None), a.absent(1)\n"}
    lab, _ = python_lab(tmp_path, files, sandbox=False)
    verdicts = said(lab, {"zero": ("a.py", "value == None", "not value"), "one": ("a.py", "value == None", "True")})
    assert "no sandbox" in verdicts["zero"]
    assert verdicts["one"] == "differs: `absent(1)` gave `False`, and now gives `True`"


def test_a_test_is_proven_only_by_the_same_code_and_needs_no_run_of_the_checks(tmp_path):
    source = "def test_sum():\n    l = sum([1, 2])\n    assert l == 3\n"
    lab, runs = python_lab(tmp_path, {"test_sum.py": source, "check.py": ""})
    edits = {"weaker": ("test_sum.py", " == 3", ""), "renamed": ("test_sum.py", " l ", " total ")}
    verdicts = said(lab, edits)
    assert verdicts["renamed"] == "same_code" and "may have become weaker" in verdicts["weaker"]
    assert not runs


@confined
@pytest.mark.slow
def test_calls_are_recorded_in_the_workers_of_pytest(tmp_path):
    source = (
        b"\xef\xbb\xbfdef note(path, text):\r\n\tfile = open(path, 'a')\r\n\tfile.write(text)\r\n\tfile.close()\r\n"
    )
    test = "import notes\n\n\ndef test_note(tmp_path):\n    notes.note(tmp_path / 'notes.txt', 'a')\n"
    check = ("-m", "pytest", "-n", "2", "-p", "no:cacheprovider")
    lab, _ = python_lab(tmp_path, {"notes.py": source, "test_notes.py": test}, check)
    closed = ("file = open(path, 'a')", "with open(path, 'a') as file:", "\tfile.write", "\t\tfile.write")
    edits = {"with": ("notes.py", *closed, "\tfile.close()\r\n", ""), "mode": ("notes.py", "'a'", "'w'")}
    verdicts = said(lab, edits)
    assert verdicts["with"] == SAME and "<content of notes.txt> = b'aa'" in verdicts["mode"]
