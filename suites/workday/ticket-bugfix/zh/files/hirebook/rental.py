"""设备本身的租金。"""

import math
from datetime import timedelta
from decimal import Decimal

from hirebook.hires import Hire

DAY = timedelta(days=1)


def charged_days(hire: Hire) -> int:
    return max(1, math.ceil((hire.returned - hire.collected) / DAY))


def charge(hire: Hire) -> Decimal:
    return charged_days(hire) * hire.day_rate
