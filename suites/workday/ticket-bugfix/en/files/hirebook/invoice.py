"""What the customer pays."""

from decimal import Decimal

from hirebook import cover, rental
from hirebook.hires import Hire


def lines(hire: Hire) -> dict[str, Decimal]:
    amounts = {"hire": rental.charge(hire), "waiver": cover.premium(hire)}
    return {**amounts, "total": sum(amounts.values(), Decimal(0))}
