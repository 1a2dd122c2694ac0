"""A comparison as a table for a paper."""

import math
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from cp4gen.core.errors import InputError

_SPECIAL = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a row, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "∆": r"$\Delta$",
    "∑": r"$\sum$",
}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
# Letters that look like Latin ones have no command.
_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_SPECIAL |= {
    chr(ord(first) + i): f"$\\{name}$" if name[1:] else name
    for first, names in (("α", _GREEK), ("Α", _CAPITALS))
    for i, name in enumerate(names.split())
}
_SPECIAL |= {chr(ord("₀") + i): f"$_{i}$" for i in range(10)}
# Each column's title, in two lines.
_COLUMNS = {
    "coverage": ("Coverage", r"(\%)"),
    "worst_coverage": ("Worst", r"tenth (\%)"),
    "volume": ("Mean", "size"),
    "median_volume": ("Median", "size"),
    "ratio": ("Ratio", r"[95\% interval]"),
    "complexity": ("", "Pieces"),
    "seconds": ("Time", "(ms)"),
}
_NOTES = {
    "worst_coverage": "Worst tenth: the lowest coverage among ten groups of cases, by the ensemble's spread.",
    "ratio": "Ratio: of mean sizes, paired on the same cases.",
    "seconds": "Time: to fit and score one case.",
}
_SHORT = r"$^\dagger$"


def latex_table(table: pd.DataFrame) -> str:
    r"""`compare`'s table as LaTeX for a `table` environment. It needs the packages booktabs and graphicx.

    The tabular is no wider than the text, and has a heading for each data set. Notes on the splits and
    settings follow it. Names are escaped. Drop rows or columns of `table` to leave them out.

    Examples
    --------
    >>> table = pd.DataFrame({"data": ["rain_mm"], "method": ["R&D"], "volume": [1.234]})
    >>> print(*latex_table(table).splitlines()[8:10], sep="\n")
    \multicolumn{2}{l}{\emph{rain\_mm}} \\
    R\&D & $1.23$ \\
    """
    if not isinstance(table, pd.DataFrame) or not {"data", "method"} <= set(table):
        raise InputError("Give the table that compare returns, with its columns data and method.")
    columns = {name: title for name, title in _COLUMNS.items() if name in table}
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}\noindent",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
        r"\toprule",
        *(" & ".join(line) + r" \\" for line in zip(("", "Method"), *columns.values(), strict=True)),
    ]
    notes = [note for name, note in _NOTES.items() if name in table]
    if "reaches" in table and not table["reaches"].all():
        notes.append(f"{_SHORT}Falls short of the target coverage, so its size cannot be compared.")
    keys = [name for name in ("data", "alpha", "units") if name in table]
    for _, part in table.groupby(keys, sort=False):
        rows = part.to_dict("records")
        lines += [r"\midrule", rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{{_heading(rows[0])}}} \\"]
        for row in rows:
            name = escaped(row["method"]) + ("" if row.get("reaches", True) else _SHORT)
            lines.append(" & ".join([name, *(_cell(row, column) for column in columns)]) + r" \\")
        notes += _made(rows)
    ending = [r"\bottomrule", r"\end{tabular}}\par\smallskip\raggedright\noindent", *notes, r"\par\endgroup"]
    return "\n".join([*lines, *ending, ""])


def escaped(text: object) -> str:
    return "".join(_SPECIAL.get(c, c) for c in re.sub(r"[\s\x00-\x1f\x7f]+", " ", str(text)))


def _heading(row: Mapping[Any, Any]) -> str:
    parts = [rf"\emph{{{escaped(row['data'])}}}"]
    parts += [rf"$\alpha = {row['alpha']:g}$"] if "alpha" in row else []
    parts += [f"sizes in {escaped(row['units'])}"] if "units" in row else []
    parts += [f"ratios to {escaped(row['against'])}"] if "against" in row else []
    return ", ".join(parts)


def _made(rows: list[dict[Any, Any]]) -> list[str]:
    """Sentences on how one data set was split, and on its methods' settings."""
    first, alike = rows[0], dict[str, list[str]]()
    for row in rows:
        # A table that is read back from CSV has NaN for no text.
        given = (row.get(name) for name in ("settings", "correction"))
        settings = ", ".join(each for each in given if each and isinstance(each, str))
        alike.setdefault(settings, []).append(str(row["method"]))
    count = f"Means over {first['splits']} splits" if first.get("splits", 1) > 1 else "One split"
    words = [f"{count}, {first['split']}."] if {"split", "splits"} <= first.keys() else []
    words += [f"{', '.join(names)}: {settings}." for settings, names in alike.items() if settings]
    return [rf"\par\noindent\emph{{{escaped(first['data'])}.}}", *map(escaped, words)] if words else []


def _cell(row: Mapping[Any, Any], name: str) -> str:
    if math.isnan(value := row[name]):
        return "--"
    if name.endswith("coverage"):
        return f"${100 * value:.1f}$"
    low, high = (row.get(f"{name}_{end}", math.nan) for end in ("low", "high"))
    if name == "ratio" and low < high:
        return rf"${_number(value)}\ [{_number(low)}, {_number(high)}]$"
    return f"${_number(1000 * value, 2) if name == 'seconds' else _number(value)}$"


def _number(value: float, digits: int = 3) -> str:
    if math.isinf(value):
        return r"\infty"
    leading, power = f"{value:.{digits - 1}e}".split("e")
    if -3 <= int(power) < 5:
        return f"{float(f'{leading}e{power}'):.{max(digits - 1 - int(power), 0)}f}"
    return rf"{leading} \times 10^{{{int(power)}}}"
