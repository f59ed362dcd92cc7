"""Measures of a project and of its files, and which files an analysis really read."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import md5
from typing import Literal

from ..reports.fields import Json, child, children, text
from .connection import Connection
from .target import Target

Unread = Literal["left_out", "unparsed", "unverifiable"]
"""Not in the analysis; in it, but no analyzer parsed it; only its source would tell, which the token may not see."""
_METRICS_A_CALL = 15
_TAG = re.compile(r"<[^>]*>")


@dataclass(frozen=True)
class AnalysedFile:
    is_test: bool
    measures: dict[str, float]


def project_measures(sonar: Connection, target: Target, metrics: Sequence[str]) -> dict[str, float]:
    answer = sonar.get("measures/component", component=target.project, metricKeys=",".join(metrics), **target.params)
    return _measures(child(answer, "component"))


def list_files(sonar: Connection, target: Target, metrics: Sequence[str]) -> dict[str, AnalysedFile]:
    """By path from the scanner's base folder."""
    files: dict[str, AnalysedFile] = {}
    for start in range(0, len(metrics), _METRICS_A_CALL):
        keys = ",".join(metrics[start : start + _METRICS_A_CALL])
        query = {"component": target.project, "metricKeys": keys, "qualifiers": "FIL,UTS", "s": "path", **target.params}
        for entry in sonar.listed("measures/component_tree", "components", **query):
            file = files.setdefault(text(entry, "path"), AnalysedFile(text(entry, "qualifier") == "UTS", {}))
            file.measures.update(_measures(entry))
    return files


def unread_files(sonar: Connection, target: Target, paths: Iterable[str]) -> dict[str, Unread]:
    """Sonar closes every issue of such a file as FIXED, with no warning."""
    files = list_files(sonar, target, ["ncloc"])
    return {path: verdict for path in set(paths) if (verdict := _unread(sonar, target, path, files.get(path)))}


def _unread(sonar: Connection, target: Target, path: str, file: AnalysedFile | None) -> Unread | None:
    if file is None:
        return "left_out"
    if file.measures.get("ncloc"):
        return None
    if "ncloc" not in file.measures and not file.is_test and not target.pull_request:
        return "unparsed"
    # Test files have no size measures, and Java that does not parse has a size of 0, as an empty file has.
    # Syntax colours are the other trace that a parser leaves.
    if (lines := source_lines(sonar, target, path)) is None:
        return "unverifiable"
    code = "".join(text(line, "code") for line in lines)
    return None if "<span" in code or not code.strip() else "unparsed"


def source_lines(sonar: Connection, target: Target, path: str) -> list[Json] | None:
    """None if the token may not see source code, or the file is gone."""
    answer = sonar.get_if_there("sources/lines", 403, key=target.file_key(path), **target.params)
    return None if answer is None else children(answer, "sources")


def code_of(line: Json) -> str:
    return html.unescape(_TAG.sub("", text(line, "code")))


def line_hash(code: str) -> str:
    squeezed = code.replace(" ", "").replace("\t", "")
    return md5(squeezed.encode(), usedforsecurity=False).hexdigest() if squeezed else ""


def as_number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None


def _measures(component: Json) -> dict[str, float]:
    """Measures that are missing or are text are left out."""
    found: dict[str, float] = {}
    for measure in children(component, "measures"):
        holders = (measure, child(measure, "period"), *children(measure, "periods"))
        if (value := as_number(next((holder["value"] for holder in holders if "value" in holder), ""))) is not None:
            found[text(measure, "metric")] = value
    return found
