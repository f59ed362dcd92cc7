"""What holds for Ruff and for ESLint, in whichever format they report."""

RUFF = "ruff"
ESLINT = "ESLint"
RUFF_UNPARSED_RULES = frozenset({"", "invalid-syntax", "syntax-error", "E999", "E902", "io-error", "panic"})
IN_NOTEBOOK = "it is in a notebook cell, and notebooks are not edited"


def eslint_skipped_file(level: str, message: str) -> bool:
    """Whether a message that belongs to no rule says that its file was not analysed."""
    return message.startswith("File ignored") or (level == "error" and not message.startswith("Unused eslint-"))
