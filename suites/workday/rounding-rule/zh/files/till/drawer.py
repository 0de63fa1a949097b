"""打烊时钱箱里和刷卡机上应有的金额。"""

from till.sale import Sale, subtotal


def takings(sales: list[Sale]) -> dict[str, int]:
    sums = {"cash": 0, "card": 0}
    for sale in sales:
        sums[sale["tender"]] += subtotal(sale)
    return sums
