"""Turns the cells of a column into numbers or labels, as people type them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ugtt.checks import Floats

MISSING = frozenset(["", ".", "na", "n/a", "#n/a", "nan", "null", "#null!", "<na>"])
ANSWERS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?(?:\s*%)?"
    )


#: How a number looks with each decimal mark, and how to make it one that Python reads.
GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_PLAIN = {".": re.compile(r"[^\d.eE+-]"), ",": re.compile(r"[^\d,eE+-]")}
_ONLY_DIGITS = {mark: str.maketrans("", "", f"0123456789{mark}+-eE") for mark in GRAMMAR}


class Column(NamedTuple):
    """A column's cells as text, its name, and the row of the file that holds each."""

    name: str
    cells: Sequence[Any]
    rows: Sequence[int]

    def error(self, place: int, problem: str) -> ValueError:
        cell = str(self.cells[place])[:40]
        return ValueError(
            f"Row {self.rows[place]:,} of column {self.name!r} holds {cell!r}, {problem}"
        )

    def decimal_mark(self) -> str | None:
        """The mark of the first cell that can be read in one way only, as 0,35 can."""
        for cell in self.cells:
            if isinstance(cell, str) and ("." in cell or "," in cell):
                marks = [mark for mark, form in GRAMMAR.items() if form.fullmatch(cell)]
                if len(marks) == 1:
                    return marks[0]
        return None

    def has_numbers(self) -> bool:
        """Whether any cell is a number, or an amount of money."""
        return any(
            any(form.fullmatch(cell.strip("$€£¥ \xa0")) for form in GRAMMAR.values())
            if isinstance(cell, str)
            else isinstance(cell, int | float)
            for cell in set(self.cells)
        )

    def numbers(self, mark: str | None, remedy: str = "") -> Floats:
        """The numbers, with NaN for what is missing. `mark` is None if it is not known."""
        try:  # Most columns hold nothing but plain numbers.
            if mark and not "".join(self.cells).translate(_ONLY_DIGITS[mark]):
                return np.array([float(c.replace(",", ".") or "nan") for c in self.cells])
        except (TypeError, ValueError):
            pass
        return np.array([self._number(i, mark, remedy) for i in range(len(self.cells))])

    def _number(self, place: int, mark: str | None, remedy: str) -> float:
        cell = self.cells[place]
        if isinstance(cell, int | float):
            return float(cell)
        text = str(cell)
        if text.casefold() in MISSING:
            return math.nan
        if text.casefold() in ANSWERS:
            return ANSWERS[text.casefold()]
        if not GRAMMAR[mark or "."].fullmatch(text):
            if any(form.fullmatch(text) for form in GRAMMAR.values()):
                raise self.error(place, f"but the decimal mark is {mark!r}. Use one mark.")
            raise self.error(
                place,
                f"which is not a number. Correct it, or leave the cell empty{remedy}.",
            )
        if mark is None and ("." in text or "," in text):
            raise self.error(
                place, "whose mark may stand for decimals or thousands. Pass --decimal."
            )
        value = float(_PLAIN[mark or "."].sub("", text.replace("−", "-")).replace(",", "."))
        return value / 100 if text.endswith("%") else value

    def labels(self) -> "pd.Categorical":
        """The cells as categories. A spreadsheet's 7.0 is the label 7."""
        codes, distinct = pd.factorize(np.array(self.cells, object), use_na_sentinel=False)
        spelt: dict[str, str] = {}
        labels: list[str | None] = []
        for code, cell in enumerate(distinct):
            text = cell if isinstance(cell, str) else str(cell).removesuffix(".0")
            text = unicodedata.normalize("NFC", " ".join(text.split()))
            likeness = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
            if text.casefold() in MISSING:
                labels.append(None)
            elif spelt.setdefault(likeness, text) == text:
                labels.append(text)
            else:
                raise self.error(
                    int(np.argmax(codes == code)),
                    f"and another row holds {spelt[likeness]!r}. Spell them alike if "
                    "they are the same, or rename one.",
                )
        return pd.Categorical(labels).take(codes)
