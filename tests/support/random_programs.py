"""Random functions, each beside a rearranged version that may hold a slip. Their calls go to a scripted outside world.

A statement is a tuple whose first item says its kind, so that one program can be written in any language.
"""

import random
import re
import warnings
from contextlib import contextmanager

VARIABLES = ("a", "b", "c")
SCRIPTS = 40


def _expression(draw, depth=2):
    kind = draw.choice(
        ("variable", "variable", "constant", *("call", "call", "and", "or", "not", "null") * bool(depth))
    )
    if kind == "variable":
        return kind, draw.choice(VARIABLES)
    if kind == "constant":
        return kind, draw.choice((None, True, False, 1))
    operands = [_expression(draw, depth - 1) for _ in range(2 if kind in ("and", "or") else 1)]
    return (kind, draw.randrange(3), *operands) if kind == "call" else (kind, *operands)


def _block(draw, depth, in_loop):
    return [_statement(draw, depth, in_loop) for _ in range(draw.randint(1, 3))]


def _statement(draw, depth, in_loop):
    compound = ("if", "if", "for", "try", "finally") * bool(depth)
    kind = draw.choice(
        (*("set", "do") * 3, *("return", "throw") * (depth < 2), *("break", "continue") * in_loop, *compound)
    )
    if kind in ("break", "continue", "throw"):
        return (kind,)
    if kind == "set":
        return kind, draw.choice(VARIABLES), _expression(draw)
    if kind in ("do", "return"):
        return kind, ("call", draw.randrange(3), _expression(draw, 1)) if kind == "do" else _expression(draw)
    if kind == "for":
        return kind, draw.choice(VARIABLES), _block(draw, depth - 1, True)
    blocks = _block(draw, depth - 1, in_loop), _block(draw, depth - 1, in_loop)
    return (kind, _expression(draw), *blocks) if kind == "if" else (kind, *blocks)


def _blocks(block):
    yield block
    for inner in (part for statement in block for part in statement if isinstance(part, list)):
        yield from _blocks(inner)


def _copied(block):
    return [tuple(_copied(part) if isinstance(part, list) else part for part in each) for each in block]


def program_pair(draw):
    """The old body, the new one, and the body of the helper that it calls."""
    old = [*_block(draw, 2, False), *_block(draw, 2, False), ("return", ("variable", draw.choice(VARIABLES)))]
    new = _copied(old)
    for block in list(_blocks(new)):
        for index, each in enumerate(block):
            if each[0] == "if" and draw.random() < 0.4:
                block[index] = ("if", ("not", each[1]), each[3], each[2])
    block = draw.choice(list(_blocks(new)))
    start = draw.randrange(len(block))
    moved = block[start : start + draw.randint(1, 3)]
    kinds = {each[0] for inner in _blocks(moved) for each in inner}
    kept = draw.choice([each[1] for inner in _blocks(moved) for each in inner if each[0] in ("set", "for")] or ["a"])
    helper = [*moved, ("return", ("variable", kept))] if not kinds & {"break", "continue"} else []
    if helper:
        block[start : start + len(moved)] = [
            ("return", ("helper",)) if "return" in kinds else ("set", kept, ("helper",))
        ]
    if draw.random() < 0.4:
        block = draw.choice([each for each in (*_blocks(new), *_blocks(helper)) if each])
        index = draw.randrange(len(block))
        if block[index][-1] != ("helper",):
            block[index : index + 2] = draw.choice(([_statement(draw, 0, False)], block[index : index + 2][::-1]))
    return old, new, helper


def written(block, language, indent="    "):
    def expression(kind, *parts):
        if kind == "constant":
            return language[repr(parts[0])]
        return language[kind].format(*(expression(*each) if isinstance(each, tuple) else each for each in parts))

    def part(each):
        return (
            written(each, language)
            if isinstance(each, list)
            else expression(*each)
            if isinstance(each, tuple)
            else each
        )

    lines = "\n".join(language[kind].format(*map(part, parts)) for kind, *parts in block).split("\n")
    return "\n".join(indent + line for line in lines)


PYTHON = {
    **{word: word for word in ("None", "True", "False", "1", "break", "continue")},
    "variable": "{}",
    "call": "w.call({}, {})",
    "helper": "_part(w, a, b, c)",
    "and": "({} and {})",
    "or": "({} or {})",
    "not": "(not {})",
    "null": "({} is None)",
    "set": "{} = {}",
    "do": "{}",
    "return": "return {}",
    "if": "if {}:\n{}\nelse:\n{}",
    "for": "for {} in w.items():\n{}",
    "throw": "raise KeyError(a)",
    "try": "try:\n{}\nexcept KeyError:\n{}",
    "finally": "try:\n{}\nfinally:\n{}",
}


def python_pair(draw):
    old, new, helper = program_pair(draw)
    language = PYTHON | ({"finally": "with w.manager():\n{}\n{}"} if draw.random() < 0.5 else {})
    head = "def f(w, a, b):\n" + "    c = 1\n" * (draw.random() < 0.7)
    defined = f"def _part(w, a, b, c):\n{written(helper, language)}\n" if helper else ""
    return f"{head}{written(old, language)}\n", f"{defined}{head}{written(new, language)}\n"


JAVASCRIPT = {
    "None": "null",
    "True": "true",
    "False": "false",
    "1": "1",
    "break": "break;",
    "continue": "continue;",
    "variable": "{}",
    "call": "w.call({}, {})",
    "helper": "part(w, a, b, c)",
    "and": "({} && {})",
    "or": "({} ?? {})",
    "not": "!{}",
    "null": "({} === null)",
    "set": "{} = {};",
    "do": "{};",
    "return": "return {};",
    "if": "if ({}) {{\n{}\n}} else {{\n{}\n}}",
    "for": "for ({} of w.items()) {{\n{}\n}}",
    "throw": "throw a;",
    "try": "try {{\n{}\n}} catch {{\n{}\n}}",
    "finally": "try {{\n{}\n}} finally {{\n{}\n}}",
}
JAVASCRIPT_TRACES = """
function traces(source) {
  const exports = {}, found = [];
  new Function("exports", source)(exports);
  for (let seed = 1; seed <= 40; seed++) {
    let state = seed * 7919;
    const draw = (most) => (state = (state * 48271) % 2147483647) % most;
    const call = (...given) => {
      found.push(given);
      if (draw(7) === 0) throw found.length;
      return [null, 0, "", found.length, found.length][draw(5)];
    };
    function* items() {
      try { for (let left = draw(3); left; left--) yield call("item"); } finally { found.push("closed"); }
    }
    try { found.push(exports.f({ call, items }, [null, 0, "a"][seed % 3], [null, "b"][seed % 2])); }
    catch (error) { found.push({ error }); }
  }
  return JSON.stringify(found);
}
const pairs = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(pairs.map(([before, after]) => traces(before) === traces(after))));
"""


def javascript_pair(draw):
    old, new, helper = (written(each, JAVASCRIPT) for each in program_pair(draw))
    head = "exports.f = function (w, a, b) {\n    let c = 1;\n"
    defined = f"function part(w, a, b, c) {{\n{helper}\n}}\n" if helper.strip() else ""
    return f"{head}{old}\n}};\n", f"{defined}{head}{new}\n}};\n"


# Each statement stands behind a condition that always holds, since Java refuses code that cannot be reached.
JAVA = {
    "None": "0L",
    "True": "2L",
    "False": "-1L",
    "1": "1L",
    **{word: f"if (ON) {word};" for word in ("break", "continue")},
    "variable": "{}",
    "call": "w.call({}, {})",
    "helper": "part(w, a, b, c)",
    "and": "({} + {})",
    "or": "({} / ({} + 3))",
    "not": "({} > 0 ? 0L : 1L)",
    "null": "({} == 0 ? 1L : 0L)",
    "set": "{} = {};",
    "do": "{};",
    "return": "if (ON) return {};",
    "if": "if ({} > 0) {{\n{}\n}} else {{\n{}\n}}",
    "for": "for (w.call(9, 0); ({} = w.call(8, 0)) > 1;) {{\n{}\n}}",
    "throw": "if (ON) throw new ArithmeticException();",
    "try": "try {{\n{}\n}} catch (ArithmeticException @) {{\n{}\n}}",
    "finally": "try {{\n{}\n}} finally {{\n{}\n}}",
}
JAVA_TRACES = """
import java.util.*;
public class World {
    List<Object> trace = new ArrayList<>();
    Random draw;
    long call(int which, long value) {
        trace.add(which + " " + value);
        if (draw.nextInt(7) == 0) throw draw.nextBoolean() ? new ArithmeticException() : new IllegalStateException();
        return draw.nextInt(4) - 1;
    }
    static List<Object> traces(String name) throws Exception {
        World world = new World();
        var method = Class.forName(name).getMethod("f", World.class, long.class, long.class);
        for (int seed = 0; seed < 40; seed++) {
            world.draw = new Random(seed * 7919L);
            try { world.trace.add(method.invoke(null, world, seed % 3, seed % 4 - 1)); }
            catch (java.lang.reflect.InvocationTargetException error) { world.trace.add(error.getCause().getClass()); }
        }
        return world.trace;
    }
    public static void main(String[] names) throws Exception {
        for (String name : names) System.out.println(traces(name));
    }
}
"""


def java_pair(draw, name):
    old, new, helper = (written(each, JAVA) for each in program_pair(draw))
    head = f"public class {name} {{\nstatic final boolean ON = true;\n"
    start, end = "public static long f(World w, long a, long b) {\nlong c = 1;\n", "\nreturn 0;\n}\n"
    defined = f"private static long part(World w, long a, long b, long c) {{\n{helper}{end}" if helper.strip() else ""
    texts = f"{head}{start}{old}{end}}}", f"{head}{defined}{start}{new}{end}}}"
    return [re.sub("@", lambda found: f"e{found.start()}", each) for each in texts]


class _World:
    def __init__(self, seed):
        self.trace, self._draw = [], random.Random(seed)

    def call(self, *arguments):
        self.trace.append(repr(arguments))
        if self._draw.random() < 0.15:
            raise self._draw.choice((KeyError, OSError))(len(self.trace))
        return self._draw.choice((None, 0, "", len(self.trace), len(self.trace)))

    def items(self):
        return [self.call("item") for _ in range(self._draw.randrange(3))]

    @contextmanager
    def manager(self):
        self.call("enter")
        try:
            yield
        except KeyError:
            self.call("swallow")
        finally:
            self.call("exit")


def python_traces(source):
    scope, traces = {}, []
    with warnings.catch_warnings(action="ignore"):
        exec(source, scope)
    for seed in range(SCRIPTS):
        world = _World(seed)
        try:
            ending = repr(scope["f"](world, (None, 0, "a")[seed % 3], (None, "", "b", [])[seed % 4]))
        except (KeyError, OSError) as error:
            ending = repr(error)
        except NameError:
            ending = "unset"
        traces.append((world.trace, ending))
    return traces
