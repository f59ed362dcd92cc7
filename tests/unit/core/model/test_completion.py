import pytest

from sonarremedy.core.model.completion import Tally, shortfall
from sonarremedy.core.proof.check_output import Observed, trouble_in

# Each runner's summary when three tests pass, and when one does.
RUNNERS = {
    "pytest": ("=== 3 passed, 1 warning in 0.12s ===", "1 passed, 2 skipped in 0.02s"),
    "pytest.exit": ("3 passed in 61.20s (0:01:01)", "1 passed in 0.1s\n!!! _pytest.outcomes.Exit: bye !!!"),
    "unittest": ("Ran 3 tests in 0.001s\n\nOK", "Ran 3 tests in 0.001s\n\nOK (skipped=2)"),
    "node": ("# tests 3\n# pass 3\n# fail 0", "\N{INFORMATION SOURCE} tests 1\n\N{INFORMATION SOURCE} pass 1"),
    "tape": ("# tests 3\n# pass  3\n\n# ok", "# tests 1\n# pass  1\n\n# ok"),
    "jest": ("Test Suites: 2 passed, 2 total\nTests:       3 passed, 3 total", "Tests: 2 skipped, 1 passed, 3 total"),
    "vitest": (" Test Files  1 passed (1)\n      Tests  3 passed (3)", "      Tests  1 passed | 2 skipped (3)"),
    "mocha": ("  3 passing (4ms)", "  1 passing (4ms)\n  2 pending"),
    "maven": (
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in CartTest\n"
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS",
        "[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 2\n[INFO] BUILD SUCCESS",
    ),
    "go": ("ok  \ta\t0.1s\nok  \tb\t(cached)\nok  \tc\t1.0s", "ok  \ta\t0.1s\nok  \tb\t0.1s [no tests to run]"),
    "dotnet": (
        "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 4 ms - a.dll (net10.0)",
        "Test summary: total: 1, failed: 0, succeeded: 1, skipped: 0, duration: 0.6s",
    ),
    "cargo": ("test result: ok. 2 passed; 0 failed\ntest result: ok. 1 passed; 0 failed", "test result: ok. 1 passed;"),
    "rspec": ("3 examples, 0 failures", "3 examples, 0 failures, 2 pending"),
    "phpunit": ("OK (3 tests, 5 assertions)", "OK (1 test, 1 assertion)"),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("runner", RUNNERS)
def test_a_run_that_ends_early_or_passes_fewer_tests_falls_short(runner, ending):
    whole, fewer = (Tally.of(f"starting\n{text}\n".replace("\n", ending)) for text in RUNNERS[runner])
    assert shortfall(whole, whole) == shortfall(whole, fewer) == shortfall(fewer, whole, same_tests=False) == ""
    assert shortfall(fewer, whole).endswith("(1 of 3)")
    assert shortfall(Tally.of("starting\n.."), whole, same_tests=False) == "the tests did not run to their end"


@pytest.mark.parametrize("none", ["no tests ran in 0.01s", "?   \tshop\t[no test files]", "No tests found, exiting"])
def test_a_check_for_some_files_may_find_no_tests(none):
    assert not shortfall(Tally.of(none), Tally.of("3 passed in 0.1s"), same_tests=False)


def test_a_script_that_signs_off_must_do_so_again():
    assert shortfall(Tally.of("cart\n"), Tally.of("cart\ntax\nAll passed.\n"))
    assert not shortfall(Tally.of(""), Tally.of("cart.py:3: DeprecationWarning: old\n"))


def test_tests_are_not_counted_in_an_output_whose_middle_may_be_gone():
    assert not shortfall(Tally.of("log\n" * 100_000 + "ok  \ta\t0.1s"), Tally.of(RUNNERS["go"][0]))


def test_a_task_is_held_to_the_same_rule():
    base, now = (Observed.of("pytest", 0, text, {}) for text in RUNNERS["pytest"])
    assert "Fewer tests passed" in trouble_in(now, RUNNERS["pytest"][1], base).excerpt
