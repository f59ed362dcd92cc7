import pytest
from pydantic import create_model

from support import pins

HOW = "A release promised these. See docs/formats.md."


def test_stored_fields_only_grow():
    pinned = pins.read("records.json")
    assert "is parked" in pinned["fix.state"]
    assert pins.broken(pinned, pins.records()) == [], HOW


@pytest.mark.slow
def test_the_public_surface_only_grows():
    pinned = pins.read("surface.json")
    assert {"cli sonarremedy recover.--check", "python Repository land.mode", "http GET /api/runs"} <= pinned.keys()
    assert pins.broken(pinned, pins.surface()) == [], HOW


def described(**fields):
    names = pins.Names()
    names.add_schema("box", create_model("Box", **fields).model_json_schema())
    return names


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        ({"id": str, "size": (int, 1), "more": (str, "")}, []),
        ({"id": (str, ""), "size": (int | None, 1)}, []),
        ({"id": str}, ["box.size is gone"]),
        ({"id": str, "size": (int, 2)}, ["box.size has lost `default 1`"]),
        ({"id": int, "size": (int, 1)}, ["box.id has lost `string`"]),
        ({"id": str, "size": (int, 1), "more": str}, ["box.more has become required"]),
    ],
)
def test_additions_pass_and_other_changes_fail(fields, problems):
    assert pins.broken(described(id=str, size=(int, 1)), described(**fields)) == problems
