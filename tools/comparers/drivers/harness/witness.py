"""Runs a driver in the project's own Python, 3.8 or later, and records what its calls do. `calls.py` gives the form."""

import contextlib
import dis
import importlib
import importlib.machinery
import io
import itertools
import json
import logging
import os
import re
import sys
import types
import warnings

RECORD = open(os.environ["FIX_DRIVER_RECORD"], "w", encoding="utf-8", errors="backslashreplace", newline="")  # noqa: SIM115
RENAMED = {name for name in os.environ["FIX_DRIVER_RENAMED"].split() if name.startswith("_")}
DRIVER = "<driver>"
DEEPEST, MOST_ITEMS = 8, 500
FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinFunctionType)
LOOPS = []


class Misuse(BaseException):
    pass


def note(mark, text=""):
    RECORD.write(mark + text.replace("\n", "\\n") + "\n")
    RECORD.flush()


def show(value, known, above=()):
    """`known` gathers the mutable objects, each with its text."""
    kind = type(value)
    if value is None or kind in (bool, int, float, complex, str, bytes):
        return repr(value)
    if isinstance(value, (type, types.ModuleType)):
        return value.__name__
    if isinstance(value, FUNCTIONS):
        return "<function>"
    if id(value) in above or len(above) > DEEPEST:
        return "..."
    above = (*above, id(value))
    fields = [f"{name}={show(each, known, above)}" for name, each in fields_of(value) if name not in RENAMED]
    content = content_of(value, bool(fields), lambda each: show(each, known, above))
    is_plain = kind in (list, tuple, dict, set) or (not fields and content.startswith((kind.__name__, "<")))
    text = content if is_plain else f"{kind.__name__}({', '.join(filter(None, [content, *fields]))})"
    if kind not in (tuple, frozenset):
        known[id(value)] = (value, text, above[:-1])
    return text


def content_of(value, has_fields, inner):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inner(key)}: {inner(each)}" for key, each in dict.items(value)) + "}"
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(map(inner, value))) + "}" if value else "set()"
    if isinstance(value, (list, tuple)):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(inner, value)))
    if isinstance(value, (io.StringIO, io.BytesIO)):
        return "closed" if value.closed else f"{value.getvalue()!r}, {value.tell()}"
    if isinstance(value, BaseException):
        cause = f", from {inner(value.__cause__)}" if value.__cause__ else ""
        return ", ".join(map(inner, value.args)) + cause
    if has_fields and not isinstance(value, (str, bytes, int, float)):
        return ""
    return "<generator>" if isinstance(value, types.GeneratorType) else re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def fields_of(value):
    fields = dict(getattr(value, "__dict__", ()))
    for holder in type(value).__mro__:
        for name, slot in vars(holder).items() if "__slots__" in vars(holder) else ():
            with contextlib.suppress(AttributeError):
                if isinstance(slot, types.MemberDescriptorType):
                    fields[name] = slot.__get__(value)
    return sorted(fields.items(), key=lambda field: str(field[0]))


def wait_for(awaitable):
    import asyncio

    if not LOOPS:
        LOOPS.append(asyncio.new_event_loop())
    return LOOPS[0].run_until_complete(awaitable)


def settled(result, steps):
    """Runs what a call left to be run later."""
    if hasattr(type(result), "__await__"):
        steps.append("when awaited")
        result = wait_for(result)
    items = []
    if isinstance(result, types.AsyncGeneratorType):
        with contextlib.suppress(StopAsyncIteration):
            while len(items) < MOST_ITEMS:
                items.append(wait_for(result.__anext__()))
                steps.append(f"yields in time {show(items[-1], {})}")
    elif hasattr(type(result), "__next__") and not isinstance(result, io.IOBase):
        steps.append("an iterator")
        for item in itertools.islice(result, MOST_ITEMS):
            items.append(item)
            steps.append(f"yields {show(item, {})}")
    else:
        return result
    return items


def failure(error):
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    if isinstance(error, (TypeError, AttributeError)) and not raised:
        return f"crashes with {type(error).__name__}"
    return f"raises {show(error, {})}"


def see(*given, **named):
    function, *arguments = given
    if getattr(getattr(function, "__code__", None), "co_filename", "") == DRIVER:
        raise Misuse("`see` takes a function of the project, and none that the driver defines")
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "call")
    owner = None if isinstance(owner, types.ModuleType) else owner
    owner = function if not hasattr(function, "__name__") else owner

    def written(known):
        parts = [*(show(each, known) for each in arguments), *(f"{k}={show(v, known)}" for k, v in named.items())]
        return ("" if owner is None else show(owner, known) + ".") + f"{name}({', '.join(parts)})"

    printed, steps, held, known, result = io.StringIO(), [], {}, {}, None
    before = written(held)
    note(">", f"{'__init__' if isinstance(function, type) else name} {before}")
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(Marked(printed)):
        try:
            result, failed = settled(function(*arguments, **named), steps), ""
        except (Exception, SystemExit) as error:
            failed = failure(error)
    after = written(known)
    outcome = [failed or "the caller's own " * (id(result) in known) + show(result, {})]
    outcome += [f"({', '.join(steps)})"] * bool(steps) + [f"and leaves {after}"] * (after != before)
    # The caller may still hold what the call took out of an argument.
    dropped = [(show(each, {}, above), text) for key, (each, text, above) in held.items() if key not in known]
    outcome += [f"and changes {text} to {now}" for now, text in dropped if now != text]
    note("<", " ".join(outcome + [f"and prints {printed.getvalue()!r}"] * bool(printed.getvalue())))
    return result


class Marked(io.StringIO):
    """Standard error, in its order among standard output."""

    def __init__(self, target):
        super().__init__()
        self.target = target

    def write(self, text):
        self.target.write("".join(f"[stderr]{line}" for line in text.splitlines(True)))
        return len(text)


class Printing(logging.Handler):
    def emit(self, record):
        print(f"[{record.name} {record.levelname}{' with a trace' * bool(record.exc_info)}] {record.getMessage()}")


def load(job):
    codes = {
        os.path.realpath(path): compile(text.encode("latin-1"), path, "exec", dont_inherit=True)
        for path, text in job["files"].items()
    }
    loader, usual = importlib.machinery.SourceFileLoader, importlib.machinery.SourceFileLoader.get_code
    loader.get_code = lambda self, name: codes.get(os.path.realpath(self.path)) or usual(self, name)
    folder, name = os.path.split(os.path.splitext(job["main"])[0])
    parts = [] if name == "__init__" else [name]
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    known = job["module"] not in ("", "__main__")
    sys.path[:1] = [*job["search"], folder] if known else [folder, *job["search"]]
    return importlib.import_module(job["module"] if known else ".".join(parts))


def main():
    with open(sys.argv[1], encoding="utf-8") as file:
        job = json.load(file)
    os.remove(sys.argv.pop())
    try:
        module = load(job)
        driver = compile(job.pop("driver"), DRIVER, "exec")
        job.clear()
        logging.root.handlers[:], logging.root.level = [Printing()], logging.DEBUG
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, category, *_: print(f"[{category.__name__}] {message}")
        note("^")
        exec(driver, {**vars(module), "__name__": "driver", "module": module, "see": see})
    except BaseException as error:
        note("!", f"{type(error).__name__}: {error}")
    else:
        note(".")
    os._exit(0)  # A thread that the code left must not keep the process.


main()
