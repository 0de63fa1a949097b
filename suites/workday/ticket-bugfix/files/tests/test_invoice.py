import unittest
from datetime import datetime, timedelta
from decimal import Decimal

from hirebook.hires import Hire
from hirebook.invoice import lines


def hire(length, waiver_rate=10):
    start = datetime.fromisoformat("2026-02-02 09:00")
    return Hire("A1", start, start + length, Decimal(100), Decimal(waiver_rate))


class InvoiceTest(unittest.TestCase):
    def test_part_day(self):
        part_day = lines(hire(timedelta(days=2, hours=6)))
        self.assertEqual(part_day["hire"], 300)

    def test_short_hire(self):
        short = lines(hire(timedelta(hours=3)))
        self.assertEqual(short["total"], 110)

    def test_no_waiver(self):
        uncovered = lines(hire(timedelta(days=2), waiver_rate=0))
        self.assertEqual(uncovered["waiver"], 0)
