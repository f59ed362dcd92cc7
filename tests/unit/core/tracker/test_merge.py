import copy
import json
import random

import pytest

from sonarremedy.core.tracker.merge import merge_rows
from sonarremedy.core.tracker.merge_text import merge_text
from support.tracking import SAMPLES, needs_samples, row

BETTER = {
    "same_field_later_wins": lambda case: [case["result"][0] | {"conflicts": [{"field": "title", "other": "ours"}]}],
    "same_field_tie": lambda case: [case["result"][0] | {"conflicts": [{"field": "title", "other": "theirs"}]}],
    "added_on_both": lambda case: [case["result"][0] | {"conflicts": [{"field": "title", "other": "ours"}]}],
    "content_clash": lambda case: [
        case["result"][0] | {"content": "A\nb\nc\nd\n<<<<<<< ours\nours\n=======\ntheirs\n>>>>>>> theirs\n"}
    ],
    "deleted_vs_untouched": lambda case: [],
    "tag_removed_on_both": lambda case: case["theirs"],
    "feedback_dismissed": lambda case: case["ours"],
    "id_renamed": lambda case: case["ours"],
}


@needs_samples
def test_each_case_gives_sudocodes_result_or_the_documented_better_one():
    cases = [json.loads(line) for line in (SAMPLES / "merge-cases.jsonl").read_text().splitlines()]
    assert len(cases) == 13
    for case in cases:
        expected = BETTER.get(case["case"], lambda each: each["result"])(case)
        assert merge_rows(case["base"], case["ours"], case["theirs"]) == expected, case["case"]


def test_references_follow_a_row_whose_id_collided():
    child = row(
        "i-b", parent_id="i-a", content="[[i-a|it]]", relationships=[{"from": "i-b", "to": "i-a", "type": "blocks"}]
    )
    ours, theirs, kid = merge_rows([], [row("i-a", uuid="1")], [row("i-a", uuid="2"), child])
    assert (ours["uuid"], theirs["id"]) == ("1", "i-a.1")
    assert (kid["parent_id"], kid["content"], kid["relationships"][0]["to"]) == ("i-a.1", "[[i-a.1|it]]", "i-a.1")


def _facts(each):
    """A row as independent facts, each of which one edit can set or remove."""
    facts = {
        key: each[key]
        for key in each.keys() - {"tags", "relationships", "feedback", "content", "updated_at", "conflicts"}
    }
    facts |= {("tag", tag): True for tag in each["tags"]} | {("link", e["to"]): True for e in each["relationships"]}
    facts |= {("said", said["id"]): said["dismissed"] for said in each["feedback"]}
    return facts | {("line", line): True for line in each["content"].split("\n")}


def _edited(rows, side, chance):
    rows = [copy.deepcopy(each) for each in rows if chance.random() > 0.1] + [row(f"i-{side}", feedback=[])]
    for each in rows[:-1]:
        for step in range(chance.randrange(4)):
            word, lines = f"{side}{step}", each["content"].split("\n")
            each["updated_at"] = f"2026-02-0{chance.randint(1, 3)}{chance.choice(' T')}00:00:00"
            match chance.randrange(8):
                case 0:
                    each[chance.choice(["title", "status", "unknown"])] = word
                case 1:
                    each["tags"] = sorted({*each["tags"]} ^ {chance.choice("abc")})
                case 2:
                    targets = {e["to"] for e in each["relationships"]} ^ {chance.choice("xy")}
                    each["relationships"] = [{"to": to, "type": "blocks"} for to in sorted(targets)]
                case 3:
                    each["feedback"] = [said | {"dismissed": True} for said in each["feedback"]]
                case 4:
                    each["feedback"] = [*each["feedback"][chance.randrange(2) :], {"id": word, "dismissed": False}]
                case _:
                    start = chance.randrange(len(lines))
                    lines[start : start + chance.randrange(3)] = [word][: chance.randrange(2) or len(lines) < 4]
            each["content"] = "\n".join(lines)
    return rows


@pytest.mark.parametrize("seed", range(2))
def test_no_one_sided_edit_is_lost(seed):
    chance = random.Random(seed)
    usual = {"tags": ["a", "b"], "relationships": [{"to": "x", "type": "blocks"}], "content": "\n".join("12345678")}
    base = [row(f"i-{number}", feedback=[{"id": "f", "dismissed": False}], **usual) for number in range(5)]
    for _ in range(250):
        sides = [base, _edited(base, "ours", chance), _edited(base, "theirs", chance)]
        was, ours, theirs, merged = ({each["id"]: each for each in rows} for rows in (*sides, merge_rows(*sides)))
        for name in {*was, *ours, *theirs}:
            if name not in ours or name not in theirs:
                left = ours.get(name) or theirs.get(name)
                assert merged.get(name) == (None if left == was.get(name) else left)
                continue
            old, one, other, result = (_facts({"feedback": []} | side[name]) for side in (was, ours, theirs, merged))
            clashed = ("line", "=======") in result
            for key in {*old, *one, *other}:
                changes = {side.get(key) for side in (one, other)} - {old.get(key)}
                # Between the markers, each side's version also shows lines that the other removed.
                if len(changes) < 2 and not (clashed and key[0] == "line" and changes == {None}):
                    assert result.get(key) == next(iter(changes), old.get(key)), (key, sides)
            assert all(side[name]["title"] in json.dumps(merged[name]) for side in (ours, theirs))


def test_neighbouring_lines_merge_and_two_insertions_at_one_place_do_not():
    assert merge_text("a\nb", "A\nb", "a\nB") == "A\nB"
    assert merge_text("a", "a\nb", "a\nc") == "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs"
