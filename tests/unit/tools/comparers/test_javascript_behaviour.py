import shutil
from dataclasses import replace

import pytest

from sonarremedy.tools.comparers.javascript.same_behaviour import JavaScriptSideBySide
from support.compiling import lab_with, verdicts

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("node"), reason="needs Node")]

SHOP = """'use strict';
const fs = require('fs');
const audit = require('./audit');
const DIGITS = /^[0-9]+$/;
const seen = new WeakMap();
const nextId = counter();
const round = Math.floor;
let opened = 0;

function counter() { let n = 0; return () => ++n; }
function rate(weight) { return weight > 20 ? 9 : 5; }
function shipping(order) {
  if (order.paid) {
    if (order.address) { return rate(order.weight); }
  }
  return null;
}
function rows(lines) { const head = lines.shift(); return lines.map((line) => line.trim()); }
function sorted(prices) { return prices.slice().sort((a, b) => a - b); }
const label = (money) => 'Total ' + money;
function tag(n) { return `No. ${n}`; }
function isCode(text) { return DIGITS.test(text); }
function open(name) { const before = opened++; audit.log(name); return name; }
function mark(item) { const id = nextId(); const was = seen.set(item, 1); return item; }
function scale(factor) { return function (n) { return n < 0 ? 0 : n * factor; }; }
function* evens(list) { for (let i = 0; i < list.length; i++) { if (list[i] % 2 === 0) yield list[i]; } }
async function each(list, visit) {
  const out = []; for (const item of list) { out.push(await visit(item)); } return out;
}
async function safely(load) { try { return await load(); } catch (error) { return 'none'; } }
function save(text) { fs.writeFileSync(require('os').tmpdir() + '/note', text + ''); }
function stamp(text) { return text + '@' + Date.now(); }
function untested(n) { return n + 0; }
function rare(text) { if (audit.hash(text) === 77123) { return 1; } return 2; }
function tidy(text) { return text.normalize(); }
function tier(n) { return n > 0 && n !== 0 ? 1 : 2; }
function count(n) { let i = 0; while (i < n) { i += 1; } return i; }
function isThing(value) { return typeof value === 'object' && value != null; }
function nameOf(item) { if (!item || typeof item !== 'object') { return ''; } return item.name; }
function fits(n, options = {}) { if (options.strictly) { return n < 9; } return n < 10; }
function merged(base, more) { return Object.assign({}, base, more); }
function titles(part) { return [part.title].concat(...(part.parts || []).map((inner) => titles(inner))); }
function* growing(list) { const all = []; for (const item of list) { all.push(item); yield all; } }
function lines(text) { return text.split(/\\r?\\n/); }
function isPlain(error) { return error.constructor === Error; }
class Cart {
  #items = [];
  add(price) { this.#items.push(price); return this; }
  get total() { let sum = 0; for (const price of this.#items) { sum = sum + price; } return sum; }
}
module.exports = { shipping, rows, sorted, label, isCode, open, mark, scale, evens, each, safely, save, stamp };
Object.assign(module.exports, { untested, rare, count, tidy, tier, Cart, isThing, nameOf, fits, tag });
Object.assign(module.exports, { merged, titles, growing, lines, isPlain });
"""
FILES = {
    "shop.js": SHOP,
    "audit.js": "exports.log = (name) => name;\nexports.hash = (text) => text.length;\n",
    "tax.mjs": "import { RATE } from './rate.mjs';\nexport default function (n) { return n > 0 ? n * RATE : 0; }\n",
    "rate.mjs": "export const RATE = 2, OTHER = 2;\n",
    "shop.test.js": """const shop = require('./shop');
shop.shipping({ paid: true, address: 'x', weight: 1 }); shop.rows(['h', ' a']); shop.sorted([1, 2]); shop.label(1);
shop.isCode('12'); shop.open('a'); shop.mark({}); shop.scale(2)(3); [...shop.evens([1, 2])]; shop.save('a');
shop.each([1, 2], async (n) => n); shop.safely(async () => 1); shop.stamp('a'); shop.rare('a'); shop.count(2);
shop.tidy('a'); shop.tier(1); shop.isThing({}); shop.nameOf({ name: 'a' }); shop.fits(1); shop.tag(1);
shop.merged({ a: 1 }, { b: 2 }); shop.titles({ title: 'a', parts: [{ title: 'b' }] }); [...shop.growing([1, 2])];
shop.lines('a'); shop.isPlain(new Error('a')); shop.isPlain({});
new shop.Cart().add(1).add(2).total; import('./tax.mjs').then((tax) => tax.default(1));
""",
}
NESTED = "if (order.paid) {\n    if (order.address) { return rate(order.weight); }\n  }"
RIGHT = {
    "spelled out": ("${n}", "${String(n)}"),
    "merged": (NESTED, "if (order.paid && order.address) { return rate(order.weight); }"),
    "extracted": (
        *(NESTED, "if (isReady(order)) { return rate(order.weight); }"),
        *("function rows", "function isReady(order) { return order.paid && order.address; }\nfunction rows"),
    ),
    "private": ("weight > 20 ? 9 : 5;", "20 < weight ? 9 : 5;"),
    "unused": ("const head = lines", "lines"),
    "regex": ("[0-9]", "\\d"),
    "closure": ("return n < 0 ? 0 : n * factor;", "if (n < 0) { return 0; } return n * factor;"),
    "generator": ("if (list[i] % 2 === 0) yield", "if (list[i] % 2 !== 0) continue; yield"),
    "async": ("out.push(await visit(item));", "const one = await visit(item); out.push(one);"),
    "state": ("sum = sum + price", "sum += price"),
    "never undefined": ("value != null", "value !== null"),
    "no object": (
        "if (!item || typeof item !== 'object') { return ''; } return item.name;",
        "return item && typeof item === 'object' ? item.name : '';",
    ),
    "options left out": (
        "if (options.strictly) { return n < 9; } return n < 10;",
        "return n < (options.strictly ? 9 : 10);",
    ),
    "spread": ("Object.assign({}, base, more)", "{ ...base, ...more }"),
    "clock": ("return text + '@' + Date.now();", "const now = Date.now(); return text + '@' + now;"),
}
WRONG = {
    "or": (NESTED, "if (order.paid || order.address) { return rate(order.weight); }"),
    "dropped": ("const head = lines.shift();", ""),
    "in place": ("prices.slice().sort", "prices.sort"),
    "by text": ("sort((a, b) => a - b)", "sort()"),
    "closure's edge": ("n < 0 ? 0", "n < 2 ? 0"),
    "private edge": ("weight > 20", "weight >= 20"),
    "at once": (
        "for (const item of list) { out.push(await visit(item)); } return out",
        "return Promise.all(list.map((x) => visit(x)))",
    ),
    "not awaited": ("return await load()", "return load()"),
    "first only": ("sum = sum + price", "sum = price"),
    "one level": ("titles(inner)", "[inner.title]"),
    "yielded early": ("for (const item of list) { all.push(item);", "all.push(...list); for (const item of list) {"),
    "line ends": ("/\\r?\\n/", "'\\n'"),
    "wider regex": ("[0-9]+$", "[0-9]+"),
}
UNPROVEN = {
    "valueOf": (("'Total ' + money", "`Total ${money}`"), "valueOf"),
    "module state": (("const before = opened++;", ""), "opened"),
    "collaborator": (("audit.log(name);", ""), 'log("a")'),
    "kept closure": (("const id = nextId();", ""), "closure"),
    "weak map": (("const was = seen.set(item, 1);", ""), "WeakMap"),
    "files": (("text + ''", "String(text)"), "fs.writeFileSync"),
    "no test": (("n + 0", "n"), "no call"),
    "branch": (("{ return 1; }", "{ return 3; }"), "reaches `return 3;`"),
    "endless": (("i += 1", "i += 0"), "does not end"),
    "other function": (("Math.floor", "Math.ceil"), "round"),
    "idle condition": ((" && n !== 0", ""), "n !== 0"),
    "idle call": ((".normalize()", ""), "normalize"),
    "option ignored": (("{ return n < 9; }", "{ return n < 10; }"), "fits(9, { strictly: "),
    "subclass": (("error.constructor === Error", "error instanceof Error"), "subclass"),
    "strict": (("'use strict';", ""), "directive"),
}


def lab_for(folder, files, check, sandbox=True):
    lab = lab_with(folder, files, sandbox=sandbox)
    runs = []

    async def run_checks(contents, variables):
        runs.append(contents)
        lab.worktree.show(contents)
        finished = await lab.run(check, 60)
        lab.worktree.show({})
        assert finished.code == 0, finished.output
        return finished

    return replace(lab, run_checks=run_checks, flagged=lambda: dict.fromkeys(files, ())), runs


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    lab, runs = lab_for(tmp_path_factory.mktemp("js"), FILES, ["node", "shop.test.js"])
    if not lab.confined:
        pytest.skip("needs a sandbox")
    edits = RIGHT | WRONG | {name: edit for name, (edit, _) in UNPROVEN.items()}
    others = {
        "module": ("tax.mjs", "n > 0 ? n * RATE : 0", "0 < n ? RATE * n : 0"),
        "wrong module": ("tax.mjs", "n > 0", "n > 1"),
        "import": ("tax.mjs", "{ RATE }", "{ OTHER as RATE }"),
        "test": ("shop.test.js", "shop.label(1);", ""),
    }
    first = verdicts(JavaScriptSideBySide(), lab, {name: ("shop.js", *edit) for name, edit in edits.items()})
    second = verdicts(JavaScriptSideBySide(), lab, others | {"or again": ("shop.js", *WRONG["or"])})
    assert len(runs) == 1
    return first | second


@pytest.mark.parametrize("name", [*RIGHT, "module"])
def test_a_right_edit_has_evidence(found, name):
    assert found[name].evidence == "same_behaviour", found[name]


@pytest.mark.parametrize("name", [*WRONG, "wrong module"])
def test_a_wrong_edit_is_shown_to_differ(found, name):
    assert found[name].difference, found[name]


@pytest.mark.parametrize("name", UNPROVEN)
def test_what_is_not_shown_either_way_says_why(found, name):
    assert UNPROVEN[name][1] in found[name].missing, found[name]


def test_a_difference_is_a_call_and_repeats(found):
    assert str(found["wrong module"].difference) == "`default(1)` gave `2`, and now gives `0`"
    assert found["or"] == found["or again"]


def test_a_name_imported_from_elsewhere_is_left_to_a_person(found):
    assert "another place" in found["import"].missing


def test_only_a_lack_of_inputs_is_left_to_a_driver(found):
    assert found["valueOf"].final
    assert not found["no test"].final


def test_an_edited_test_is_left_to_a_person(found):
    assert "weaker" in found["test"].missing


UNSEEN = """\
const load = async (id) => id;
exports.both = async (a, b) => [await load(a), await load(b)];
exports.size = (job) => { job.busy = true; try { return job.name.length; } finally { job.busy = false; } };
exports.preview = (text, rows) => [text.slice(0, 700), rows.slice(0, 400)];
exports.day = (date) => date.getUTCDate();
exports.twice = (text) => +text * 2;
let rate = 2;
exports.setRate = (value) => { rate = value; };
exports.taxed = (sum) => sum * rate;
class Shape { static sides = 4; corners(count) { return count * this.constructor.sides; } }
exports.Shape = Shape;
"""
UNSEEN_CHECK = """\
const m = require('./unseen');
m.both(1, 2); m.size({ name: 'a' }); m.preview('ab', [1]); m.day(new Date(5e11)); m.twice('2');
m.taxed(3); new m.Shape().corners(2);
"""
UNSEEN_EDITS = {
    "at once": ("at the same time", "[await load(a), await load(b)]", "Promise.all([load(a), load(b)])"),
    "no cleanup": (
        "removes a `finally`",
        "try { return job.name.length; } finally { job.busy = false; }",
        "const size = job.name.length; job.busy = false; return size;",
    ),
    "a long text": ("`preview(", "700", "600"),
    "a long list": ("`preview(", "0, 400", "0"),
    "local time": ("`day(", "getUTCDate", "getDate"),
    "a variable as a constant": ("no longer reads `rate`", "sum * rate", "sum * 2"),
    "a variable still read": ("same_behaviour", "sum * rate", "rate * sum"),
    "the base's member": ("a subclass can replace `sides`", "this.constructor.sides", "Shape.sides"),
    "a spelled conversion": ("same_behaviour", "+text", "Number(text)"),
}


def test_edits_that_the_checks_own_values_and_surroundings_hide_are_not_the_same(tmp_path):
    lab, _ = lab_for(tmp_path, {"unseen.js": UNSEEN, "a.test.js": UNSEEN_CHECK}, ["node", "a.test.js"])
    if not lab.confined:
        pytest.skip("needs a sandbox")
    edits = {name: ("unseen.js", *texts) for name, (_, *texts) in UNSEEN_EDITS.items()}
    found = verdicts(JavaScriptSideBySide(), lab, edits)
    said = {name: str(each.evidence or each.difference or each.missing) for name, each in found.items()}
    assert {name: text for name, text in said.items() if UNSEEN_EDITS[name][0] not in text} == {}


def test_with_no_sandbox_only_the_recorded_calls_run(tmp_path):
    lab, _ = lab_for(tmp_path, FILES, ["node", "shop.test.js"], sandbox=False)
    found = verdicts(JavaScriptSideBySide(), lab, {name: ("shop.js", *WRONG[name]) for name in ("dropped", "or")})
    assert found["dropped"].difference
    assert "no sandbox" in found["or"].missing
