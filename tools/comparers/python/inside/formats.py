"""How code asks for values to be written, in terms that are the same for `%`, `format` and f-strings."""

from __future__ import annotations

import ast
import contextlib
import re
import string
from typing import Any, Callable, Iterator, Sequence

from .annotations import last_name

_PERCENT = re.compile(r"%(?:\([^)]*\))?([-+ #0]*)(\d*|\*)(?:\.(\d*|\*))?[hlL]?([a-zA-Z%])")
_SPECIFICATION = re.compile(r"(?:(.)?[<>=^])?([-+ z#0]*)(\d*)([,_]?)(?:\.(\d+))?([a-zA-Z%]?)")
_LOGGING = ("debug", "info", "warn", "warning", "error", "exception", "critical", "fatal", "log")
_PADDING = ("zfill", "ljust", "rjust", "center")
_BY_FUNCTION = {"repr": "r", "ascii": "a", "hex": "x", "oct": "o", "bin": "b", "chr": "c"}
_UNKNOWN = "*"


def is_reformatted(old: Sequence[Any], new: Sequence[Any], look_up: Callable[[Any], Any]) -> bool:
    """Whether one side rounds, groups, pads or quotes in a way that the other does not."""
    before, after = ({each for node in side for each in _ways(node, look_up)} for side in (old, new))
    if _UNKNOWN in before | after:
        return False
    is_padded = any(last_name(node) in _PADDING for node in (*old, *new))
    return any(not (is_padded and each.startswith("width")) for each in before ^ after)


def _ways(node: Any, look_up: Callable[[Any], Any]) -> Iterator[str]:
    def texts(*nodes: Any) -> list[str]:
        values = (each.value if isinstance(each, ast.Constant) else look_up(each) for each in nodes)
        return [each for each in values if type(each) is str]

    callee, arguments = getattr(node, "func", None), node.args if isinstance(node, ast.Call) else []
    name = last_name(callee)
    if isinstance(node, ast.FormattedValue):
        parts = getattr(node.format_spec, "values", ())
        written = "".join(str(each.value) if isinstance(each, ast.Constant) else "{}" for each in parts)
        yield from _in_braces(written, chr(node.conversion) if node.conversion > 0 else "")
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
        yield from _after_percent(texts(node.left))
    elif name in _LOGGING:
        yield from _after_percent(texts(*arguments[:-1][: 1 + (name == "log")]))
    elif name == "format" and isinstance(callee, ast.Name):
        yield from (way for each in texts(*arguments[1:]) for way in _in_braces(each, ""))
    elif name in ("format", "format_map"):
        with contextlib.suppress(ValueError):
            for each in texts(getattr(callee, "value", None)):
                for _, _, written, conversion in string.Formatter().parse(each):
                    yield from _in_braces(written or "", conversion or "")
    elif isinstance(node, ast.Name) and node.id in _BY_FUNCTION:
        yield from _way("", "", "", _BY_FUNCTION[node.id])


def _after_percent(templates: Sequence[str]) -> Iterator[str]:
    for flags, width, precision, kind in (found for each in templates for found in _PERCENT.findall(each)):
        if _UNKNOWN in (width, precision):
            yield _UNKNOWN
        elif kind in "diu" and precision:  # The least number of digits.
            yield from _way(f"{flags}0", precision, "", kind)
        elif kind != "%":
            yield from _way(flags, width, precision, kind)


def _in_braces(written: str, conversion: str) -> Iterator[str]:
    yield from _way("", "", "", conversion)
    if "{" in written:
        yield _UNKNOWN
    elif found := _SPECIFICATION.fullmatch(written):
        fill, flags, width, grouping, precision, kind = found.groups("")
        yield from _way(flags + grouping + "0" * (fill == "0"), width, precision, kind)


def _way(flags: str, width: str, precision: str, kind: str) -> Iterator[str]:
    """`%d` counts as plain, since most values that it gets can only be whole."""
    yield from (f"flag {each}" for each in flags if each in "+ ,_")
    if width:
        yield f"width {'0' * ('0' in flags)}{width}"
    if kind and kind in "eEfFgG%":
        yield f"{precision or 6}{kind}"
    elif precision or kind not in "sdiu":
        yield precision + kind.strip("s")
