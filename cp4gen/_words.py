"""Counts in messages."""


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
