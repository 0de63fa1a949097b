"""What should be in the drawer, and on the card terminal, at closing."""

from till.sale import Sale, subtotal


def takings(sales: list[Sale]) -> dict[str, int]:
    sums = {"cash": 0, "card": 0}
    for sale in sales:
        sums[sale["tender"]] += subtotal(sale)
    return sums
