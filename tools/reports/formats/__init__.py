"""The report formats. The first that knows a document reads it."""

from typing import Any

from ..report_format import ReportFormat
from . import checkstyle, eslint, fetched, ruff, sarif, sonar

FORMATS: tuple[type[ReportFormat[Any]], ...] = (
    fetched.FetchedExport,
    ruff.RuffJson,
    eslint.EslintJson,
    sarif.Sarif,
    sonar.SonarSearch,
    checkstyle.CheckstyleXml,
)
