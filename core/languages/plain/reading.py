"""What can be told about a file from its name and its text alone."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import cast
from xml.etree import ElementTree

import yaml

from ..grammar import words
from ..tokens import Role, Token

_SLASHES = r"(?<!:)//.*|/\*.*?(?:\*/|$)|^\s*\*(?:\s.*|/|$)"
_HASH = r"(?<!\S)#.*"
_COMMENTS = {
    **dict.fromkeys(words(".c .cc .cpp .h .hpp .scala .groovy .gradle .swift .rs .dart .cls .scss"), _SLASHES),
    **dict.fromkeys(words(".rb .sh .bash .ps1 .pl .r .yml .yaml .toml .properties .tf dockerfile"), _HASH),
    **dict.fromkeys(words(".html .xml .csproj .props .cshtml .jsp"), r"<!--.*?(?:-->|$)"),
    **dict.fromkeys(words(".sql .lua"), r"--.*"),
    ".css": r"/\*.*?(?:\*/|$)",
    ".php": f"{_SLASHES}|{_HASH}",
    ".vue": rf"{_SLASHES}|<!--.*?(?:-->|$)",
    ".vb": r"'.*",
}
_PLAIN = (
    r"""(?P<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
    r"|(?P<literal>\b(?:\d[\w.]*|true|false|null|nil)\b)"
    r"|(?P<mark>\b(?:if|elif|else|unless|while|for|foreach|case|try|catch|return|throw|raise|break|continue"
    r"|var|val|let|const|final|static|then|fi|do|done|end)\b)"
    r"|(?P<operator>[=!]==?|&&|\|\||!|\b(?:and|or|not)\b|(?<=\s)(?:[<>]=?|[-+*/%])(?=\s))"
    r"|(?P<call>\w+(?=\())|(?P<name>\w+)|\S"
)
_READERS: dict[str, Callable[[bytes], object]] = {
    ".json": json.loads,
    ".toml": lambda body: tomllib.loads(body.decode()),
    **dict.fromkeys(words(".yml .yaml"), lambda body: list(yaml.parse(body, yaml.CSafeLoader))),  # pyright: ignore
    **dict.fromkeys(words(".xml .csproj .props .targets .config .xaml .resx .svg"), ElementTree.fromstring),
}
_LANGUAGES = {
    "vb": ".vb",
    "c": ".c .h",
    "cpp": ".cc .cpp .cxx .hpp",
    "ruby": ".rb",
    "rust": ".rs",
    "shell": ".sh .bash .ps1 .bat .cmd",
    "html": ".html .htm .cshtml .razor .jsp",
    "css": ".css .scss .less",
    "yaml": ".yml .yaml",
    "maven": "pom.xml",
    "gradle": ".gradle .gradle.kts",
    "msbuild": ".csproj .vbproj .fsproj .props .targets .ruleset .runsettings",
    "ini": ".ini .cfg .editorconfig .globalconfig .flake8 .coveragerc pylintrc",
}
_ENDINGS = sorted(((end, name) for name, ends in _LANGUAGES.items() for end in ends.split()), key=lambda e: -len(e[0]))
WITH_HASH_COMMENTS = (".rb", ".sh", ".yml", ".yaml", ".toml", ".tf", ".ps1", "Dockerfile")


def kind_of_file(path: str) -> str:
    """Its language or build tool, if it is among those above."""
    name = PurePosixPath(path.lower()).name
    return next((kind for ending, kind in _ENDINGS if name.endswith(ending)), "")


def plain_tokens(path: str, line: bytes, offset: int) -> Iterator[Token]:
    """The tokens of one line in a language without a grammar."""
    file = PurePosixPath(path.lower())
    pattern = f"(?P<comment>{_COMMENTS.get(file.suffix or file.name, '(?!)')})|{_PLAIN}"
    for found in re.finditer(pattern.encode(), line.rstrip()):
        role = cast(Role, found.lastgroup or "mark")
        text = found[0][1:-1] if role == "string" else found[0]
        yield Token(role, text.decode(errors="replace"), offset + found.start(), offset + found.end())


@lru_cache(maxsize=32)
def data_error(suffix: str, body: bytes) -> str:
    try:
        if suffix in _READERS:
            _READERS[suffix](body)
    except (ValueError, LookupError, RecursionError, ElementTree.ParseError, yaml.YAMLError) as error:
        return " ".join(str(error).split())
    return ""
