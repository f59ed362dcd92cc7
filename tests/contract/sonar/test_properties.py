import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.sonar.properties import FILE_NAME, read_project_properties


def read(folder, content, encoding="utf-8"):
    (folder / FILE_NAME).write_bytes(content.encode(encoding))
    return read_project_properties(folder)


@pytest.mark.parametrize(
    "content",
    [
        "sonar.projectKey=a:b",
        "\ufeffsonar.projectKey=a:b\r\n",
        "  sonar.projectKey = a:b  \r",
        "sonar.projectKey: a\\:b\n",
        "sonar.projectKey\ta:b\n",
        "sonar.projectKey=old\n# a comment \\\nsonar.projectKey=\\u0061:b\n!sonar.projectKey=no\n",
        "sonar.projectKey=a\\\r\n    :b\\",
        "group=${name}\nname=a\nsonar.projectKey=${group}:b",
    ],
)
def test_reads_each_spelling(tmp_path, content):
    assert read(tmp_path, content).project == "a:b"


def test_reads_lists_and_escapes(tmp_path):
    properties = read(tmp_path, "sonar.sources=src, \\\n  é\\\\lib,\nface=\\ud83d\\ude00\nloop=${loop}")
    assert [each.strip() for each in properties.values["sonar.sources"].split(",")] == ["src", "é\\lib", ""]
    assert (properties.values["face"], properties.values["loop"]) == ("😀", "${loop}")


def test_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("SONAR_TOKEN", "secret")
    properties = read(tmp_path, "sonar.token=secret\nsonar.login=secret\na=${env.SONAR_TOKEN}${sonar.token}")
    assert properties.values == {"a": "${env.SONAR_TOKEN}${sonar.token}"}


@pytest.mark.parametrize(
    ("content", "url"),
    [
        ("", ""),
        ("sonar.organization=acme", "https://sonarcloud.io"),
        ("sonar.organization=acme\nsonar.region=us", "https://sonarqube.us"),
        ("sonar.organization=acme\nsonar.host.url=http://127.0.0.1:9000", "http://127.0.0.1:9000"),
    ],
)
def test_an_organization_implies_cloud(tmp_path, content, url):
    assert read(tmp_path, content).url == url


def test_a_missing_file_is_none_and_utf16_is_refused(tmp_path):
    assert read_project_properties(tmp_path) is None
    with pytest.raises(UserError, match="Save it as UTF-8"):
        read(tmp_path, "sonar.projectKey=a", "utf-16")


def test_an_escape_that_the_scanner_refuses_too_is_named(tmp_path):
    with pytest.raises(UserError, match=r"\\utils is no Unicode escape"):
        read(tmp_path, "sonar.sources=src\\utils")
