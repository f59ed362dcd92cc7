"""Whether an edit may make code do something that it did not do before."""

from ..languages.grammar import words
from ..languages.source import outward
from ..languages.tokens import Token
from .edit import edit_of, quote

_CONTROL = words(
    "if elif else when and or && || ? ?? ?: for foreach while case try except catch finally with using defer assert"
    " return raise throw break continue goto await yield del delete go { }"
)


def new_effect(path: str, before: bytes, after: bytes) -> str:
    """Only an edit that leaves operands out, or respells operators, has none: an old call can do new harm too."""
    if before == after:
        return ""
    edit = edit_of(path, before, after)
    if not edit.new.source:
        return "is in a language whose effects cannot be read"
    for old, new in zip(edit.old.blocks, edit.new.blocks, strict=True):
        old, new = ([token for token in tokens if _counts(token)] for tokens in (old, new))
        texts = {token.text for token in old}
        if gained := [token for token in new if token.text not in texts]:
            return f"adds {quote(min(gained, key=lambda token: token.role != 'call').text)}"
        was, now = ([token.text for token in tokens if _controls(token)] for tokens in (old, new))
        if was != now:
            return "changes a condition or a jump"
        earlier = map(_placed, old)
        if moved := next((token for token in new if _placed(token) not in earlier), None):
            return f"moves or repeats {quote(moved.text)}"
    return ""


def _controls(token: Token) -> bool:
    return token.role in ("mark", "operator") and token.text in _CONTROL


def _counts(token: Token) -> bool:
    return token.role not in ("comment", "mark", "operator") or _controls(token)


def _placed(token: Token) -> tuple[str, int]:
    """The depth tells a Python statement that moved to another block."""
    return token.text, sum(node.type == "block" for node in outward(token.node))
