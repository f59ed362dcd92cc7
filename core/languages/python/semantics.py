"""Whether Python code compiles, and which of its names are undefined."""

import re
from collections.abc import Collection, Sequence

from ..parts import Semantics
from ..source import Source
from ..tokens import Token
from .scopes import scan

_STAR_IMPORT = re.compile(rb"import\s*\*")


class PythonSemantics(Semantics):
    def compile_error(self, source: Source) -> tuple[str, int]:
        return scan(source).error, scan(source).line

    def undefined(
        self, old: Source, new: Source, removed: Sequence[Token], added: Sequence[Token], renamed: Collection[str]
    ) -> list[str]:
        is_unknown = scan(old).error or _STAR_IMPORT.search(new.body)
        return [] if is_unknown else sorted(scan(new).undefined - scan(old).undefined)
