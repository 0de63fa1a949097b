"""以分为单位的运算。"""


def divide(cents: int, by: int) -> int:
    """相除后四舍五入，负数按绝对值处理。"""
    size = (2 * abs(cents) + by) // (2 * by)
    return size if cents >= 0 else -size
