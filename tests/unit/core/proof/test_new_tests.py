import pytest

from sonarremedy.core.guards.testing import is_test_file
from sonarremedy.core.proof import test_locations


@pytest.mark.parametrize(
    ("source", "tracked", "expected"),
    [
        ("shop/cart.py", ["tests/conftest.py", "tests/unit/test_cart.py"], "tests/unit/test_cart_coverage.py"),
        ("cart.py", ["tests/test_cart_coverage.py"], "tests/test_cart_coverage2.py"),
        ("cart.py", [], "tests/test_cart_coverage.py"),
        ("src/b/cart.ts", ["src/a/list.spec.ts", "tests/test_a.py"], "src/b/cart.coverage.spec.ts"),
        ("lib/cart.js", ["test/parse.js"], "test/test_cart_coverage.js"),
        ("m/src/main/java/p/Cart.java", [], "m/src/test/java/p/CartCoverageTest.java"),
        ("Shop/Cart.cs", ["Shop.Tests/BoxTests.cs"], "Shop.Tests/CartCoverageTests.cs"),
        ("cart/sum.go", ["other/a_test.go"], "cart/sum_coverage_test.go"),
    ],
)
def test_a_new_test_goes_where_the_others_are(source, tracked, expected):
    example = test_locations.nearest_test(source, test_locations.tests_among(tracked))
    assert test_locations.new_test_path(source, example, tracked) == expected
    assert is_test_file(expected)
