import re

import pytest

from sonarremedy.core.model.commit_messages import filled
from sonarremedy.core.text.escaping import BREAK, inert
from sonarremedy.core.tracker.references import references_in
from sonarremedy.prompts import code_span, fenced

ACTIVE = [
    *("#12", "shop/web#12", "AB#12", "GH-12", "!12", "#close", "Resolves SHOP-12", "@ana", "@shop/admins"),
    *("https://example.com/a/b/issues/12", "https://example.com/a/b/-/merge_requests/3"),
    *("[skip ci]", "[CI SKIP]", "[no ci]", "[skip actions]", "[ci-skip]", "***NO_CI***", "skip-checks: true"),
    *("Co-authored-by: A", "Signed-off-by : A", "Release-As: 9", "BREAKING CHANGE: all", "SonarRemedy-Run: 1"),
    "<!-- sonarremedy:end 1 -->",
]


@pytest.mark.parametrize("word", ACTIVE)
@pytest.mark.parametrize("around", ["{}", "closes {0}, {0}", "Use `x = '{}'`"])
def test_quoted_text_reads_the_same_and_matches_no_pattern_of_a_host(word, around):
    text = around.format(word)
    assert word not in inert(text)
    assert inert(text).replace(BREAK, "") == text and inert(inert(text)) == inert(text)


@pytest.mark.parametrize("text", ["Fix E711 in a/b.py", "a@example.com", "x[i] != C# # y", "Use UTF-8", "[circle]"])
def test_ordinary_text_is_untouched(text):
    assert inert(text) == text


def test_a_file_name_cannot_act_through_a_template_whose_own_words_can():
    values = {"subject": "Fix it (#3)", "rules": "@x", "paths": "a\nCo-authored-by: B fixes #7.py"}
    message = filled("{subject} [skip ci]\\n\\n{paths} {rules}", values, ["Run: 1"])
    assert re.findall(r"#\d|@\w|\[skip ci\]|-by:", message) == ["#3", "[skip ci]"]


@pytest.mark.parametrize("text", ["[[i-1]]", "`[[i-1]]`", "a `b` [[i-1]] ``", "```\n[[i-1]]\n```\n[[i-1]]", "~~~"])
@pytest.mark.parametrize("quote", [code_span, fenced])
def test_quoted_text_makes_no_link_in_the_tracker(quote, text):
    assert references_in(f"[[i-2]]\n{quote(text)}\n[[i-3]]{{ blocks }}") == {("i-2", "references"), ("i-3", "blocks")}
