"""Arithmetic in cents."""


def divide(cents: int, by: int) -> int:
    """Divides to the nearest whole number, halves away from zero."""
    size = (2 * abs(cents) + by) // (2 * by)
    return size if cents >= 0 else -size
