import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from sonarremedy.tools.reports.locating import Placer
from sonarremedy.tools.reports.reading import parse_report


@dataclass
class Files:
    contents: dict

    @property
    def paths(self):
        return self.contents.keys()

    def read(self, path):
        content = self.contents[path]
        if isinstance(content, Exception):
            raise content
        return content.encode() if isinstance(content, str) else content


@pytest.fixture
def parse():
    return lambda document: parse_report(json.dumps(document).encode(), "report.json")


@pytest.fixture
def place():
    def place(reported, files, roots=(Path("/checkout"),), folder="", fresh=False):
        return Placer(Files(files), roots, folder).place(reported, fresh)

    return place


@pytest.fixture
def fixed():
    """The file's content after a finding's own fix."""

    def fixed(content, finding):
        body = content.removeprefix(b"\xef\xbb\xbf")
        bom = content[: len(content) - len(body)]
        for edit in reversed(finding.own_fix.edits):
            body = body[: edit.start] + edit.text + body[edit.end :]
        return bom + body

    return fixed
