"""Counts in messages."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def pieces_against(ours: float, theirs: float) -> str:
    """Two mean counts of pieces.

    >>> pieces_against(1, 30), pieces_against(2.5, 2000)
    ('1 piece against 30', '2.5 pieces against 2,000')
    """
    first, second = (f"{round(count, 1):,g}" for count in (ours, theirs))
    return f"{first} piece{'' if first == '1' else 's'} against {second}"


def short_number(value: float) -> str:
    """A round number as links spell a nugget.

    >>> [short_number(value) for value in (1e-6, 0.003, 1.0, 30.0)]
    ['1e-6', '3e-3', '1', '3e1']
    """
    digits, power = f"{value:.6e}".split("e")
    return f"{float(digits):g}e{int(power)}".removesuffix("e0")


def round_number(value: float) -> str:
    """As people spell one.

    >>> [round_number(value) for value in (1e-6, 0.003, 30.0)]
    ['1e-6', '0.003', '30']
    """
    return f"{value:g}" if 1e-3 <= value < 1e4 else short_number(value)


def outwards(low: float, high: float) -> tuple[str, str]:
    """A range to three digits of its width, rounded so that it holds all that it held.

    >>> outwards(271.134, 274.326), outwards(-1203.2, 5000.1), outwards(2.5, math.inf)
    (('271.13', '274.33'), ('−1,204', '5,001'), ('2.50', '∞'))
    """
    sizes = [size for size in (high - low, abs(low), abs(high)) if 0 < size < math.inf]
    place = math.floor(math.log10(sizes[0])) - 2 if sizes else 0

    def rounded(value: float, rounding: str) -> str:
        if not math.isfinite(value):
            return "" if math.isnan(value) else "∞" if value > 0 else "−∞"
        step = Decimal(1).scaleb(place if place > 9 else min(place, 0))
        exact = Decimal(repr(float(value))).quantize(step, rounding, Context(prec=700))
        return format(exact if exact else abs(exact), ",f" if -9 < place <= 9 else "e").replace("-", "−")

    return rounded(low, ROUND_FLOOR), rounded(high, ROUND_CEILING)
