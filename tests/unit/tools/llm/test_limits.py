import json

import pytest

from sonarremedy.app.operations.recovery.runs import source_key
from sonarremedy.core.errors import UserError
from sonarremedy.core.model.settings import Settings
from sonarremedy.prompts import own_template
from sonarremedy.skills.skill import read_skill
from sonarremedy.tools.config.sources import read_config
from sonarremedy.tools.files.json_file import read_json
from sonarremedy.tools.files.text_file import read_limited, read_text
from sonarremedy.tools.reports.reading import parse_report
from sonarremedy.tools.sonar.properties import read_properties
from sonarremedy.tools.tracker.folder import content_of

READERS = {
    "export": lambda file: source_key(Settings(export=(str(file),))),
    "json": lambda file: read_json(file, Settings),
} | {each.__name__: each for each in (own_template, read_skill, read_config, read_properties, read_text, content_of)}


@pytest.mark.parametrize("reader", READERS)
def test_a_huge_file_is_refused_by_its_size(reader, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**29 + 1)
    with pytest.raises(UserError, match=r"huge.*over the limit of \d+ MB"):
        READERS[reader](tmp_path / "huge")


def test_the_limit_itself_is_allowed(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    assert read_limited(tmp_path / "a", 3) == b"abc"


@pytest.mark.parametrize("item", [b"{},", b"[],", b'{"":0},'])
def test_a_report_of_next_to_nothing_is_refused_unparsed(item):
    with pytest.raises(UserError, match="next to nothing"):
        parse_report(b'{"runs": [' + item * 1_100_000, "r.json")


def test_running_out_of_memory_names_the_report(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(json.JSONDecoder, "raw_decode", exhausted)
    with pytest.raises(UserError, match=r"r\.json.*memory.*Split"):
        parse_report(b"[]", "r.json")
