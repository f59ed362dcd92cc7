from hashlib import md5

import pytest

from sonarremedy.core.text.span import Span
from sonarremedy.tools.git.revision import Unreadable
from sonarremedy.tools.reports.reported import Offsets, QuotedCode, Region, ReportedEdit, ReportedFinding, ReportedFix


def on(line, **fields):
    return ReportedFinding("R", "m", "a", where=Region(line, line) if isinstance(line, int) else line, **fields)


def hashed(line, text, **fields):
    return on(line, line_hash=md5(text.replace(" ", "").encode()).hexdigest(), **fields)


@pytest.fixture
def lines(place):
    """Each finding's line in a file that has a line for each word, or the word that says why it has none."""

    def lines(reported, words):
        findings = place(reported, {"a": "\n".join(words.split())})
        return [
            ("ambiguous" if "ambiguous" in f.unplaced else "changed") if f.unplaced else f.span.line for f in findings
        ]

    return lines


@pytest.mark.parametrize(
    ("content", "region", "span"),
    [
        ("\ufeffé x".encode(), Region(1, 1, 2, 3), Span(1, 1, 3, 4)),
        ("é x".encode("latin-1"), Region(1, 1, 2, 3), Span(1, 1, 2, 3)),
        ("a\f\u2028b\rc\r\nd".encode(), Region(3, 3, 0, 1), Span(3, 3, 0, 1)),
        (b"ab\ncd\n", Region(1, 2, 1, 0), Span(1, 1, 1, 2)),
        (b"ab\n", Region(1, 2, 0, 0), Span(1, 1, 0, 2)),
        (b"ab\n", Region(1, 1, 1, 1), Span(1, 1)),
        (b"ab\n", Region(1, 1, 1, 9), Span(1, 1)),
        (b"ab\n", Region(1, 7, 0, 1), Span(1, 1)),
        ("😀\n".encode(), Region(1, 1, 1, 2), Span(1, 1)),
        (b"", Region(1, 1, 0, 0), None),
    ],
)
def test_columns(content, region, span, place):
    (finding,) = place([on(region)], {"a": content})
    assert (finding.span, finding.unplaced) == (span, "")


@pytest.mark.parametrize("where", [Region(2, 2), Region(-1, 1), Offsets(5, 9)])
def test_place_outside_the_file_is_unplaced(where, place):
    assert "not in the file" in place([on(where)], {"a": "x\n"})[0].unplaced


def test_order_is_kept_and_an_unreadable_file_gives_its_reason(place):
    reported = [ReportedFinding(str(n), "m", path) for n, path in enumerate(["a", "big", "gone", "a"])]
    findings = place(reported, {"a": "", "big": Unreadable("too large")})
    assert [(finding.rule, finding.unplaced[:9]) for finding in findings] == [
        ("0", ""),
        ("1", "too large"),
        ("2", "its path "),
        ("3", ""),
    ]


@pytest.mark.parametrize(
    ("reported", "words", "expected"),
    [
        ([hashed(1, "a")], "new a", [2]),
        ([hashed(9, "a")], "a", [1]),
        ([hashed(1, "a")], "b", ["changed"]),
        ([hashed(4, "x")], "a x b x", [4]),
        ([hashed(4, "x")], "new a x b x", ["ambiguous"]),
        ([hashed(3, "b"), hashed(4, "x")], "new a x b x", [4, 5]),
        ([hashed(3, "b"), hashed(4, "x")], "new new a x b x", [5, 6]),
        ([hashed(2, "x"), hashed(4, "x")], "new a x b x", [3, 5]),
        ([hashed(2, "x"), hashed(4, "x")], "a b x", ["ambiguous", "ambiguous"]),
        ([hashed(1, "a"), hashed(2, "x"), hashed(3, "b")], "a x x b", [1, "ambiguous", 4]),
        ([hashed(1, "a"), on(2), hashed(3, "c")], "new a b c", [2, 3, 4]),
        ([hashed(1, "a"), on(2), hashed(3, "c")], "a b new c", [1, "ambiguous", 4]),
        ([hashed(1, "a"), on(2, tool="other")], "new a b", [2, 2]),
        ([on(1, snippet="x==1")], "new if(x==1)", [2]),
        ([on(Region(1, 2), snippet="a(\r\n  b)")], "a( c) a( b)", [3]),
        ([on(2, snippet="a\nb\nc\n")], "a b c", [2]),
        ([on(2, snippet="x", context=QuotedCode("b\nx", 1))], "a x b x", [4]),
        ([on(2, snippet="x", context=QuotedCode("b\nx", 1))], "edited x", [2]),
        ([on(1, snippet="x")], "y", ["changed"]),
    ],
)
def test_moved_lines(reported, words, expected, lines):
    assert lines(reported, words) == expected


def test_hash_ignores_spaces_tabs_bom_and_encoding(place):
    for content in ("\ufeff\té = 1\r\n".encode(), "é  = 1\n".encode("latin-1")):
        assert place([hashed(5, "é = 1")], {"a": content})[0].span == Span(1, 1)


def test_related_locations_move_along_and_the_fix_is_dropped(place):
    fix = ReportedFix((ReportedEdit(Region(1, 1), b"y"),))
    reported = hashed(Region(1, 1, 2, 3), "a b", related=(Region(2, 2), Region(9, 9)), fix=fix)
    (finding,) = place([reported], {"a": "new\na b\nc\n"})
    assert (finding.span, finding.related, finding.own_fix) == (Span(2, 2, 2, 3), (Span(3, 3),), None)


def test_moved_and_indented_line_loses_its_columns(place):
    assert place([hashed(Region(1, 1, 2, 3), "a b")], {"a": "if c:\n    a b\n"})[0].span == Span(2, 2)


def test_fix_needs_its_snippet_at_the_same_columns(place):
    reported = on(Region(1, 1, 2, 3), snippet="x", fix=ReportedFix((ReportedEdit(Region(1, 1, 2, 3), b"y"),)))
    assert place([reported], {"a": "f(x)"})[0].own_fix
    assert not place([reported], {"a": "  f(x)"})[0].own_fix


def test_fix_cannot_write_utf8_into_a_latin1_file(place):
    def fix(text):
        reported = on(1, fix=ReportedFix((ReportedEdit(Region(1, 1, 2, 3), text.encode()),)))
        return place([reported], {"a": "é x".encode("latin-1")}, fresh=True)[0].own_fix

    assert fix("y").edits[0].start == 2
    assert fix("ü") is None


def test_message_loses_control_characters_and_is_never_empty(place):
    reported = [ReportedFinding("R", "\x1b[32mgreen\x1b[0m\0\nnext"), ReportedFinding("R", "")]
    assert [finding.message for finding in place(reported, {})] == ["green\nnext", "R"]


def test_fresh_report_is_taken_at_its_word(place):
    assert place([hashed(1, "b")], {"a": "a\nb\n"}, fresh=True)[0].span == Span(1, 1)
