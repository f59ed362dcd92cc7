"""The demo's project. Its findings are real, and so are the fixes that Ruff offers for them."""

SHOP = {
    "ruff.toml": '[lint]\nselect = ["B", "C4", "E7", "F", "PIE", "RET", "SIM", "UP"]\n',
    "shop/__init__.py": "DISCOUNTS = {}\n",
    "shop/cart.py": """\
class Cart(object):
    def __init__(self):
        self.lines = dict()

    def add(self, item, quantity):
        if not item in self.lines:
            self.lines[item] = 0
        self.lines[item] += quantity

    def quantity(self, item):
        found = self.lines.get(item, 0)
        return found

    def describe(self):
        if self.lines:
            return "{} kinds of item".format(len(self.lines))
        else:
            return f"empty"
""",
    "shop/prices.py": """\
import os

from shop import coupons


def total(prices):
    return sum([prices[item] for item in prices.keys()])


def instalments(amount, parts):
    return [amount // parts for _ in range(0, parts)]
""",
    "shop/coupons.py": "import shop\n\nshop.DISCOUNTS.update(WELCOME=10)\n",
    "shop/orders.py": '''\
def order_status(paid: bool | None) -> str:
    """`paid` is None until the bank has answered."""
    if paid == False:
        return "cancelled"
    return "open"
''',
    "test_shop.py": """\
import unittest

from shop import cart, orders, prices


class ShopTest(unittest.TestCase):
    def test_cart(self):
        mine = cart.Cart()
        self.assertEqual(mine.describe(), "empty")
        mine.add("tea", 2)
        self.assertEqual((mine.quantity("tea"), mine.describe()), (2, "1 kinds of item"))

    def test_prices(self):
        self.assertEqual(prices.instalments(prices.total({"tea": 4, "jam": 2}), 3), [2, 2, 2])

    def test_orders(self):
        self.assertEqual([orders.order_status(True), orders.order_status(False)], ["open", "cancelled"])
""",
}

FOR_A_MODEL = {
    "shop/stock.py": """\
def parse_quantity(text):
    try:
        return int(text)
    except:
        return 0
""",
    "test_stock.py": """\
import unittest

from shop import stock


class StockTest(unittest.TestCase):
    def test_quantity(self):
        self.assertEqual([stock.parse_quantity(text) for text in ("3", "many")], [3, 0])
""",
}
"""Ruff has no fix for this finding."""
