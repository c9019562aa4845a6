"""The parts of a printed report."""

import math
from collections.abc import Callable, Mapping

from ugtt import tdist


def formatter(stderr: float, digits: int = 3) -> Callable[[float], str]:
    """Shows values to as many decimals as give the standard error that many digits."""
    decimals = digits - 1 - math.floor(math.log10(stderr or 1))
    style = f".{max(decimals, 0)}f" if abs(decimals) <= 7 else ".4g"
    return lambda value: format(value, style)


def rows(report: Mapping[str, str]) -> list[str]:
    """The lines of a report, with their labels aligned. A new line in a text is indented."""
    return [
        f"  {label:<16}{text}".replace("\n", "\n" + 18 * " ")
        for label, text in report.items()
    ]


def test(statistic: float, df: float, pvalue: float) -> str:
    """A t-test as a report shows it."""
    return f"{t_statistic(statistic, df)}, {p_value(pvalue)}"


def p_value(pvalue: float) -> str:
    return f"p {'<' if pvalue <= tdist.SMALLEST_PVALUE else '='} {pvalue:.3g}"


def t_statistic(statistic: float, df: float) -> str:
    return f"t({degrees(df)}) = {statistic:.2f}"


def degrees(df: float) -> str:
    """Degrees of freedom. Balanced designs give ties such as 5.75, which noise must not break."""
    return f"{round(df, 9):.1f}".removesuffix(".0")
