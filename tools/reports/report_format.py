"""What a report format must do."""

from typing import ClassVar, Protocol, TypeVar

from .fields import Json
from .reported import ParsedReport

SAFE_NESTING = 200
"""Every format reads this many levels. For JSON the real limit depends on the Python version, and is higher."""

Document = TypeVar("Document", bytes, Json, contravariant=True)


class ReportFormat(Protocol[Document]):
    """One instance reads all the files of one report."""

    name: ClassVar[str]
    """As the message about an unknown file lists it."""

    def knows(self, document: bytes | Json) -> bool:
        """Is offered a file's bytes and, if no format knows those, each JSON object in it."""
        ...

    def read(self, document: Document, report: ParsedReport) -> None:
        """Adds the findings of a document that it knows, or raises Malformed."""
        ...

    def finish(self, report: ParsedReport) -> None:
        """Adds what can be told only after the last file."""
        return
