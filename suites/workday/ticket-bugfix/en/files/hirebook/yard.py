"""Days out of the yard, by which the workshop plans servicing. Nobody is billed by it."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta

from hirebook.hires import Hire


def days_out(hires: Iterable[Hire]) -> dict[str, int]:
    days: Counter[str] = Counter()
    for hire in hires:
        days[hire.item] += math.ceil(
            (hire.returned - hire.collected) / timedelta(days=1)
        )
    return dict(days)
