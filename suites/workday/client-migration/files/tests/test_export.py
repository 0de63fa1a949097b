import unittest
from decimal import Decimal

from pricepull.export import render
from pricepull.product import Product


class ExportTest(unittest.TestCase):
    def test_layout(self):
        products = [
            Product("B2", "b", Decimal("3.5"), Decimal("0.25")),
            Product("A1", "a", Decimal(12), Decimal(1)),
        ]
        wanted = ["sku,name,price,weight_kg", "A1,a,12.00,1.000", "B2,b,3.50,0.250"]
        self.assertEqual(render(products).splitlines(), wanted)
