import unittest

from rota.hours import length


class HoursTest(unittest.TestCase):
    def test_day_shift(self):
        self.assertEqual(length("09:00", "17:30"), 510)
