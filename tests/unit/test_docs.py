"""The manual's links lead somewhere, and the commands that it shows exist."""

import re

import pytest

from support.command_tree import COMMANDS, PROGRAM, flags_of
from support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```.*?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
GROUPS = {name.split()[0] for name in COMMANDS}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [target.partition("#") for target in targets if "://" not in target]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shown(page):
    """The words after `sonarremedy`. In prose, a command with flags may stand without it."""
    spans = re.findall(r"`([^`]+)`", prose(page))
    spans = [f"sonarremedy {each}" if each.split()[0] in GROUPS and " --" in each else each for each in spans]
    code = "".join(FENCED.findall(page.read_text(encoding="utf-8"))).replace("\\\n", " ")
    for line in (*(" ".join(span.split()) for span in spans), *code.splitlines()):
        for words in re.findall(r"(?:^|[ (]|bin/)sonarremedy +([^|;&#)<>]*)", QUOTED.sub("TEXT", line)):
            yield [word.strip("[],").partition("=")[0] for word in words.split()]


def unknown(words):
    command = PROGRAM
    while words and hasattr(command, "commands"):
        if words[0] == "--project":
            words = words[2:]
        elif words[0] in command.commands:
            command, words = command.commands[words[0]], words[1:]
        elif words[0].isupper() or words[0].startswith("-"):
            break
        else:
            return [words[0]]
    return [word for word in words if re.match(r"--?[a-z]", word) and word not in (*flags_of(command), "--help")]


@each_page
def test_links_resolve(page):
    for path, _, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_can_be_reached_from_another():
    linked = {(page.parent / path).resolve() for page in PAGES for path, _, _ in links(page)}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


@each_page
def test_commands_and_their_flags_exist(page):
    assert {" ".join(words): wrong for words in shown(page) if (wrong := unknown(words))} == {}


def test_a_wrong_command_or_flag_is_seen(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('`land --mod x`\n```sh\nsonarremedy issue lst\nsonarremedy pr --base "a --b" \\\n --drat\n```\n')
    assert [unknown(words) for words in shown(page)] == [["--mod"], ["lst"], ["--drat"]]
