"""The foot of a receipt."""

from till.money import divide
from till.sale import Sale, subtotal

TAX_PERCENT = 15


def receipt(sale: Sale) -> dict[str, int]:
    total = subtotal(sale)
    tax = divide(total * TAX_PERCENT, 100 + TAX_PERCENT)
    return {"total": total, "tax": tax, "due": total}
