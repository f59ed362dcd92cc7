"""Seeded property tests: whatever a file's endings and bytes, an edit changes nothing outside its span."""

import random

import pytest

from sonarremedy.core.editing.exact import excerpt, find_replacement, rewrite, splice
from sonarremedy.core.errors import Refusal
from sonarremedy.core.model.proposal import Replacement
from sonarremedy.core.text.document import Conflict, Document

WORDS = [b"x = 1", b"    y", b"\tz  ", b"", "é€😀".encode(), b"\xe9\xff", b"a\x0cb", "a\u2028b".encode(), b"```", b"}"]
ENDINGS = [[b"\n"], [b"\r\n"], [b"\n", b"\r\n"]]
SEEDS = range(300)


def some_file(chance):
    """A BOM, then lines, of which one holds the only TARGET; and that line's index."""
    endings = chance.choice(ENDINGS)
    lines = [chance.choice(WORDS) + chance.choice(endings) for _ in range(chance.randint(1, 25))]
    index = chance.randrange(len(lines))
    lines[index] = chance.choice([b"", b"    ", b"\t"]) + b"call(TARGET)" + chance.choice(endings)
    if chance.random() < 0.3:
        lines[-1] = lines[-1].rstrip(b"\r\n") or b"end"
    return chance.choice([b"", b"\xef\xbb\xbf"]), lines, index


def written(document, edit):
    """By way of hunks, as the integrator writes it."""
    return document.apply(document.diff(splice(document, [edit]))).content


def test_a_replacement_changes_only_its_text():
    for seed in SEEDS:
        bom, lines, _ = some_file(random.Random(seed))
        content = bom + b"".join(lines)
        document = Document.of(content)
        edit = find_replacement(document, Replacement(old="TARGET", new="né"), [])
        assert written(document, edit) == content.replace(b"TARGET", "né".encode()), seed


def test_a_rewritten_region_changes_only_the_line_that_differs():
    for seed in SEEDS:
        chance = random.Random(seed)
        bom, lines, index = some_file(chance)
        content = bom + b"".join(lines)
        document = Document.of(content)
        region = range(chance.randint(1, index + 1), chance.randint(index + 1, len(lines)) + 1)
        answer = excerpt(document, region, dedent=True).replace("TARGET", "other") + "\n"
        assert written(document, rewrite(document, region, answer)) == content.replace(b"TARGET", b"other"), seed


def test_added_lines_take_the_files_endings():
    document = Document.of(b"\xef\xbb\xbfa\r\nb\r\n")
    edit = find_replacement(document, Replacement(old="a\nb", new="a\nnew\nb"), [])
    assert written(document, edit) == b"\xef\xbb\xbfa\r\nnew\r\nb\r\n"


def test_any_subset_of_fixes_in_any_order_lands_each_on_its_own_line():
    for seed in SEEDS:
        chance = random.Random(seed)
        document = Document.of(b"".join(b"same\nline %d\n" % number for number in range(12)))
        news = {number: b"new %d\n" % number * chance.randint(0, 3) for number in chance.sample(range(12), 6)}
        hunks = {n: document.diff(document.body.replace(b"line %d\n" % n, new)) for n, new in news.items()}
        chosen, expected = chance.sample(list(news), 4), document.body
        for number in chosen:
            expected = expected.replace(b"line %d\n" % number, news[number])
        assert document.apply(hunk for number in chosen for hunk in hunks[number]).body == expected, seed


def test_a_fix_cannot_be_applied_twice():
    document = Document.of(b"a\nb\n")
    for body in (b"a\nc\n", b"a\nnew\nb\n", b"a\n"):
        with pytest.raises(Conflict):
            document.apply(document.diff(body) * 2)


def test_a_repeated_line_is_changed_where_it_was_shown_or_refused():
    document = Document.of(b"a\nx == None\n" + b"b\n" * 6 + b"x == None\n")
    replacement = Replacement(old="x == None", new="x is None")
    changed = written(document, find_replacement(document, replacement, [range(8, 10)]))
    assert changed == b"a\nx == None\n" + b"b\n" * 6 + b"x is None\n"
    with pytest.raises(Refusal, match="more than once"):
        find_replacement(document, replacement, [range(1, 10)])
