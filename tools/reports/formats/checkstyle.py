"""Checkstyle's XML, which many other linters also write."""

import json
import re
from xml.parsers import expat

from ..fields import SAVE_AGAIN, Json, Malformed, number, one_line
from ..linters import ESLINT
from ..report_format import SAFE_NESTING, ReportFormat
from ..reported import ParsedReport, Region, ReportedFinding
from ..severity import classify, severity_of_level, without_secret

_HEAD_BYTES = 8192
_TOOL = "Checkstyle"
_TOOL_PREFIXES = {"eslint.rules.": ESLINT, "ShellCheck.": "ShellCheck"}
_UNPARSED_SOURCES = ("com.puppycrawl.tools.checkstyle.Checker", "ShellCheck", "ShellCheck.SC1072", "ShellCheck.SC1073")
_UNPARSED_MESSAGES = ("Parsing error", "File ignored")


class CheckstyleXml(ReportFormat[bytes]):
    name = "Checkstyle's XML"

    def knows(self, document: bytes | Json) -> bool:
        if not isinstance(document, bytes):
            return False
        head = document[:_HEAD_BYTES].decode(json.detect_encoding(document), "replace").lstrip()
        return head.startswith("<") and bool(re.search(r"<checkstyle[\s/>]", head))

    def read(self, document: bytes, report: ParsedReport) -> None:
        elements, parser = _Elements(report), expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = elements.start, elements.end
        parser.StartDoctypeDeclHandler = _refuse_doctype
        encoding = json.detect_encoding(document)
        try:
            # PowerShell saves as UTF-16, whatever the declaration says.
            parser.Parse((document if encoding == "utf-8" else document.decode(encoding)).lstrip(), True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            cause = f"it is not valid XML ({one_line(str(error))})"
            raise Malformed(f"{cause}. Save the whole report as UTF-8, with no other output.") from None


def _refuse_doctype(*_: object) -> None:
    """Without one, no entity can expand or name a file."""
    raise Malformed("it has a DOCTYPE, which no report needs.", SAVE_AGAIN)


class _Elements:
    def __init__(self, report: ParsedReport) -> None:
        self._report = report
        self._open: list[str] = []
        self._path = ""

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name)
        match self._open:
            case ["checkstyle"]:
                pass
            case ["checkstyle", "file"]:
                self._path = attributes.get("name", "").replace("\\", "/")
            case ["checkstyle", "file", "error"]:
                self._read_error(attributes)
            case ["checkstyle", "file", "exception"]:
                self._report.unparsed.append(ReportedFinding("", "it crashes the analyzer", self._path, tool=_TOOL))
            case ["checkstyle", "exception"]:
                self._report.failed = True
                self._report.notes.append("The analyzer says that its run failed, so findings may be missing.")
            case ["checkstyle", "file", "error", *inner] if len(inner) <= SAFE_NESTING:
                pass
            case _:  # It may hold findings, and to pass it over would give a clean scan.
                raise Malformed(f"<{one_line(name, 40)}> is out of place in Checkstyle's XML.", SAVE_AGAIN)

    def end(self, _: str) -> None:
        self._open.pop()

    def _read_error(self, error: dict[str, str]) -> None:
        source, message, level = (error.get(key, "") for key in ("source", "message", "severity"))
        if not source and not message:
            raise Malformed("an <error> has neither a source nor a message.", SAVE_AGAIN)
        if source in _UNPARSED_SOURCES or (not source and message.startswith(_UNPARSED_MESSAGES)):
            self._report.unparsed.append(ReportedFinding("", one_line(message), self._path, tool=_TOOL))
        elif level != "ignore":
            prefix = next(filter(source.startswith, _TOOL_PREFIXES), "")
            tool, rule = _TOOL_PREFIXES.get(prefix, _TOOL), source.removeprefix(prefix) or "unknown"
            traits, message = classify(tool, rule), message.removesuffix(f" ({rule})")
            # The column is left out: Checkstyle counts a tab as several, by a setting that the report does not give.
            line = number(error, "line") if error.get("line") else None
            finding = ReportedFinding(
                rule,
                without_secret(message) if traits.secret else message,
                self._path,
                where=Region(line, line) if line else None,
                severity=severity_of_level(tool, "note" if level == "info" else level),
                kind=traits.kind,
                tool=tool,
                secret=traits.secret,
            )
            self._report.findings.append(finding)
