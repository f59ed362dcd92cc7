"""Text files that belong to the user. Their line endings, BOM and permissions stay."""

import os
import shutil
import stat
from pathlib import Path

from ...core.errors import UserError

LARGEST_TEXT = 64 * 2**20


def read_limited(file: Path, limit: int = LARGEST_TEXT, advice: str = "Check that it is the right file.") -> bytes:
    """A file that is too large is refused unread. A pipe or a device has no size, and is read up to the limit."""
    with file.open("rb") as stream:
        facts = os.fstat(stream.fileno())
        if facts.st_size <= limit:
            try:
                content = stream.read(-1 if stat.S_ISREG(facts.st_mode) else limit + 1)
            except MemoryError:
                raise UserError(f"Cannot read {file}: it does not fit in the memory that is free. {advice}") from None
            if len(content) <= limit:
                return content
    raise UserError(f"Cannot read {file}: it is over the limit of {limit >> 20} MB. {advice}")


def read_text(file: Path) -> str:
    """A missing file is an empty one."""
    try:
        text = read_limited(file).decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f"{file} is not UTF-8. Save it as UTF-8.")
    return text


def replace_text(file: Path, text: str) -> None:
    """Whole or not at all. A link stays a link."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.sonarremedy-new")
    draft.unlink(missing_ok=True)
    try:
        draft.write_bytes(text.encode())
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
