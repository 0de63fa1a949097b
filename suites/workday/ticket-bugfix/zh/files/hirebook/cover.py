"""可选的损坏保障费。"""

from decimal import Decimal

from hirebook.hires import Hire


def premium(hire: Hire) -> Decimal:
    span = int((hire.returned - hire.collected).total_seconds())
    periods = (span + 86399) // 86400 or 1
    return periods * hire.waiver_rate
