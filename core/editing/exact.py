"""Exact edits. Every byte outside an edit's span stays as it is."""

import os.path
import re
from collections.abc import Callable, Iterable, Sequence

from ..errors import Refusal
from ..model.proposal import Replacement
from ..text.document import Document
from ..text.line_diff import changed_blocks
from ..text.span import TextEdit

_NEWLINE = re.compile(rb"\r\n|\r|\n")
_UNDECODED = "\N{REPLACEMENT CHARACTER}".encode()


def splice(document: Document, edits: Iterable[TextEdit]) -> bytes:
    """The body with the edits made, in the file's own line endings."""
    parts: list[bytes] = []
    done = 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        if edit.start < done:
            raise Refusal("edit", "Two replacements overlap. Join them into one.")
        parts += [document.body[done : edit.start], _in_own_endings(document, edit)]
        done = edit.end
    return b"".join([*parts, document.body[done:]])


def _in_own_endings(document: Document, edit: TextEdit) -> bytes:
    """Lines that the edit only repeats keep their bytes, even in a file of mixed endings."""
    old = document.body[edit.start : edit.end].splitlines(keepends=True)
    new = _NEWLINE.sub(document.newline(document.line_at(edit.start)), edit.text).splitlines(keepends=True)
    return b"".join(_keeping_repeated(old, [_plain(line) for line in old], [_plain(line) for line in new], new))


def _keeping_repeated(old: Sequence[bytes], shown: list[bytes], answered: list[bytes], new: list[bytes]) -> list[bytes]:
    result = list(old)
    for block in reversed(changed_blocks(shown, answered)):
        replaced = old[block.old_start : block.old_end]
        result[block.old_start : block.old_end] = [
            _ending_like(replaced[min(index, len(replaced) - 1)], line) if replaced else line
            for index, line in enumerate(new[block.new_start : block.new_end])
        ]
    return result


def _ending_like(replaced: bytes, line: bytes) -> bytes:
    return _NEWLINE.sub(found[0], line) if (found := _NEWLINE.search(replaced)) else line


def _plain(line: bytes) -> bytes:
    return _NEWLINE.sub(b"\n", line)


def find_replacement(
    document: Document, replacement: Replacement, shown: Sequence[range], restore: Callable[[str], str] = str
) -> TextEdit:
    """`old` must match once in the file, or else once in the lines that were shown. `restore` puts secrets back."""
    old, new = _encoded(restore(replacement.old)), _encoded(restore(replacement.new))
    if not replacement.old:
        if document.body:
            raise Refusal("edit", "`old` is empty. Quote the text to replace, or a neighbouring line.")
        return TextEdit(0, 0, new)
    pattern = b"(?:\r\n|\r(?!\n)|(?<!\r)\n)".join(map(re.escape, _NEWLINE.split(old)))
    matches = [match.span(1) for match in re.finditer(b"(?=(%s))" % pattern, document.body)]
    quoted = repr(replacement.old[:120])
    if not matches:
        raise Refusal("edit", f"The text {quoted} is not in the file. Quote it exactly from the code shown.")
    if len(matches) > 1:
        matches = [span for span in matches if any(document.line_at(span[0]) in lines for lines in shown)]
    if len(matches) != 1:
        raise Refusal("edit", f"The text {quoted} occurs more than once. Include a neighbouring line.")
    return TextEdit(*matches[0], new)


def _encoded(text: str) -> bytes:
    try:
        return text.removeprefix("\ufeff").encode()
    except UnicodeEncodeError:
        raise Refusal("edit", "The text holds half of a surrogate pair. Write whole characters.") from None


def excerpt(document: Document, lines: range, dedent: bool = False) -> str:
    """Lines as a worker sees them: plain newlines, and on request without the indentation that they share."""
    own = document.lines[lines.start - 1 : lines.stop - 1]
    margin = _margin(own) if dedent else b""
    return "\n".join(line.removeprefix(margin).rstrip(b"\r\n").decode(errors="replace") for line in own)


def rewrite(document: Document, lines: range, text: str) -> TextEdit:
    """The edit that replaces an excerpt with `text`, at the excerpt's own indentation."""
    old = document.lines[lines.start - 1 : lines.stop - 1]
    shown = [line.rstrip() for line in excerpt(document, lines, dedent=True).encode().split(b"\n")] if old else []
    answered = _encoded(text).splitlines()
    answered = [line.removeprefix(_margin(answered)) for line in answered]
    ending, margin = document.newline(lines.start), _margin(old)
    new = [margin + line + ending if line.strip() else ending for line in answered]
    ended = [line if line.endswith((b"\n", b"\r")) else line + ending for line in old]
    body = b"".join(_keeping_repeated(ended, shown, [line.rstrip() for line in answered], new))
    if old and ended[-1] != old[-1]:
        body = body.removesuffix(ending)
    if body.count(_UNDECODED) > b"".join(old).count(_UNDECODED):
        raise Refusal("edit", "A changed line holds characters that are not UTF-8. Leave that line as it is.")
    return TextEdit(document.starts[lines.start - 1], document.starts[lines.stop - 1], body)


def _margin(lines: Sequence[bytes]) -> bytes:
    indents = [line[: len(line) - len(line.lstrip(b" \t"))] for line in lines if line.strip()]
    return os.path.commonprefix(indents) or b""
