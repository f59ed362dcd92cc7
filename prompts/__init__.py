"""Prompt templates. They get named values only, and a missing one is an error."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..core.errors import UserError
from ..core.text.wording import one_line

_LARGEST_TEMPLATE = 2**20


def fenced(code: str, language: str = "") -> str:
    """A code block that nothing inside it can end."""
    fence = "`" * max(3, _longest_run(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}" if code else f"{fence}{language}\n{fence}"


def code_span(text: object) -> str:
    """One line in which Markdown, HTML and `@names` mean nothing. A backslash would not stop a mention."""
    line = one_line(str(text), 400)
    marks = "`" * (_longest_run(line) + 1)
    return f"{marks} {line} {marks}" if len(marks) > 1 or not line else f"`{line}`"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    return _with_filters(environment)


def _with_filters(environment: Environment) -> Environment:
    environment.filters.update(fenced=fenced, code_span=code_span)  # pyright: ignore[reportUnknownMemberType]
    return environment


def own_template(file: Path) -> Callable[[Mapping[str, object]], str] | None:
    """A repository's template, which may come from anyone who can open a pull request, and so runs in a sandbox."""
    if not file.is_file():
        return None
    if file.is_symlink():
        raise UserError(f"{file} is a link, which could lead to any file. Put the template itself there.")
    if file.stat().st_size > _LARGEST_TEMPLATE:
        raise UserError(f"The template {file} is over the limit of {_LARGEST_TEMPLATE >> 20} MB. Shorten it.")
    sandbox = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    compiled = cache(lambda: _with_filters(sandbox).from_string(file.read_text(encoding="utf-8-sig")))

    def render_own(values: Mapping[str, object]) -> str:
        try:
            text = compiled().render(values).strip()
        except Exception as error:  # A template can raise whatever its expressions can.
            line = f" at line {number}" if (number := getattr(error, "lineno", None)) else ""
            raise UserError(f"The template {file} fails{line}: {error}. Fix it, in UTF-8, or remove it.") from None
        if not text:
            raise UserError(f"The template {file} gives no text. Write one, or remove the file.")
        return text

    return render_own


def built_in(template: str) -> str:
    return (Path(__file__).parent / f"{template}.md.jinja").read_text(encoding="utf-8")


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.md.jinja").render(values).strip()
