from sonarremedy.core.model.ids import stands_for
from sonarremedy.tools.git.checkout import Checkout


def test_an_id_is_given_whole_or_by_four_characters():
    typed = ("", "abc", "abcd", "bcde", "abcdef", "abcdefg")
    assert [each for each in typed if stands_for(each, "abcdef")] == ["abcd", "abcdef"]
    assert stands_for("ab", "ab")


def test_only_an_id_names_what_a_server_analysed(project):
    checkout, head = Checkout.find(project.root), project.git("rev-parse", "HEAD")
    assert [checkout.commit_named(each) for each in (head, head[:7].upper())] == [head, head]
    assert [checkout.commit_named(each) for each in ("main", "HEAD", "", "0" * 40)] == [None] * 4
    assert checkout.git.commit_of("--all") is None
