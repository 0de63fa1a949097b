import unittest

from till.drawer import takings
from till.money import divide
from till.receipt import receipt

CARD = {"tender": "card", "lines": [{"item": "A", "price": 349, "quantity": 3}]}


class TillTest(unittest.TestCase):
    def test_due(self):
        self.assertEqual(receipt(CARD)["due"], 1047)

    def test_halves(self):
        self.assertEqual(divide(25, 10), 3)

    def test_takings(self):
        self.assertEqual(takings([CARD, CARD])["card"], 2094)
