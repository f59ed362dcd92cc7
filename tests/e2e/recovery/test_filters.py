import pytest

from sonarremedy.core.model.scope import unmatched_paths, unmatched_rules

SHOP = {
    "shop/cart.py": "class Cart(object):\n    size = 1\n",
    "clean/tax.py": "RATE = 2\n",
    "check.py": "from shop.cart import Cart\n\nassert Cart.size\n",
}


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--rule", "UP04"), "--rule UP04 matches no finding. The nearest: UP004."),
        (("--path", "shops"), "--path shops matches no file that is committed. The nearest: shop"),
    ],
)
def test_a_filter_that_names_nothing_is_not_done_until_it_is_corrected(project, flags, said):
    assert said in project.commit(SHOP).json("recover", *flags)["message"]
    missed = project.recover(*flags)
    assert (missed.code, missed.json["status"]) == (4, "impossible") and said in missed.json["message"]
    fixed = project.recover()
    assert (fixed.code, fixed.counts) == (0, {"fixed": 1}) and "matches no" not in fixed.out


@pytest.mark.parametrize("flags", [("--path", "clean"), ("--severity", "blocker")])
def test_code_that_is_clean_within_the_flags_is_done_and_says_what_they_leave_out(project, flags):
    result = project.commit(SHOP).recover(*flags)
    assert result.code == 0 and f"1 finding outside {flags[0]}" in result.json["message"]


def test_one_pattern_of_several_is_named_and_a_cleared_rule_is_no_mistake(project):
    result = project.commit(SHOP | {"other.py": "x = f''\n"}).recover("--rule", "UP004", "--rule", "F54l")
    assert (result.code, result.counts["fixed"]) == (0, 1) and "F54l matches no finding" in result.json["message"]
    assert "The nearest: UP004" in project.cli("reject", "--rule", "UP04").error
    project.json("land", "--execute")
    assert project.recover("--rule", "UP004", "--fresh").code == 0


def test_the_nearest_names():
    assert unmatched_rules(["S1*", "s1184"], {"python:S1148", "java:S3776"})[0].endswith("nearest: python:S1148.")
    paths = {"app/src/Cart.java", "app/src/Tax.java", "app/README.md"}
    assert unmatched_paths(["src", "**/*.md"], paths, "app") == []
    assert "nearest: src/Cart.java" in unmatched_paths(["cart.java"], paths, "app")[0]
    assert "nearest: src/Tax.java" in unmatched_paths(["scr\\Tax.java"], paths, "app")[0]
