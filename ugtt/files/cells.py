"""Is this value a measurement, and are these two labels the same?"""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ugtt.checks import Floats

MISSING = ["", ".", "na", "n/a", "#n/a", "nan", "null", "#null!", "<na>"]
ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
TYPED = str.maketrans("‘’ʼ`“”‐‑–—−", "''''\"\"-----")
OTHER = {".": ",", ",": "."}

#: A number, as in −1,234.5e3 or 35 %, with each decimal mark.
NUMBER = {
    mark: rf"[-+−]?(\d+|[1-9]\d?\d?([{OTHER[mark]} '’]\d\d\d)+)?([{mark}]\d*)?"
    rf"([eE][-+]?\d+)?[ ]?%?"
    for mark in OTHER
}


class Column(NamedTuple):
    """A column's name, and its cells by row number."""

    name: str
    cells: "pd.Series[Any]"

    def error(self, where: Any, problem: str) -> ValueError:
        """The error for the first row that `where` is true of."""
        place = int(np.argmax(where))
        return ValueError(
            f"Row {self.cells.index[place]:,} of column {self.name!r} holds "
            f"{str(self.cells.iloc[place])[:40]!r}, {problem}"
        )

    @property
    def text(self) -> "pd.Series[str]":
        """The cells that are text, tidied and in lower case, with "" for all others."""
        cells = self.cells
        if cells.dtype != "str":
            cells = (
                cells.astype(object)
                .map(lambda c: "" if _is_typed(c) else str(c))
                .astype(str)
            )
        cells = cells.str.normalize("NFKC").str.strip().str.strip('"').str.lower()
        return cells.mask(cells.isin(MISSING), "")

    def sample(self) -> "Column":
        """Enough of the cells to settle most questions about how they are written."""
        return self._replace(cells=self.cells.iloc[:: len(self.cells) // 2000 + 1])

    def has_numbers(self) -> bool:
        """Whether any cell is a number, or an amount of money."""
        distinct = self._replace(cells=self.cells.dropna().drop_duplicates())
        text = distinct.text.str.strip("$€£¥ ")
        return bool(
            any(map(_is_typed, distinct.cells[text == ""]))
            or _fits(text, ".").any()
            or _fits(text, ",").any()
        )

    def decimal_mark(self) -> str | None:
        """The mark of the first cell that can be read in one way only, as 0,35 can."""
        for part in (self.sample(), self):
            if not pd.api.types.is_numeric_dtype(part.cells):
                text = part.text[lambda text: text.str.contains("[.,]")]
                points, commas = _fits(text, "."), _fits(text, ",")
                if (points != commas).any():
                    return "." if points[points != commas].iloc[0] else ","
        return None

    def numbers(self, mark: str, remedy: str = "") -> tuple[Floats, bool]:
        """The numbers, with NaN for what is missing; and whether they have a % sign."""
        if pd.api.types.is_numeric_dtype(self.cells):
            return self.cells.to_numpy(float, na_value=np.nan), False
        if mark == "." and self.cells.dtype == "str":
            try:  # Most columns hold nothing but plain numbers.
                return _floats(self.cells), False
            except ValueError:
                pass
        text = self.text
        if (answers := text.isin(list(ANSWERS))).any():
            text = text.mask(answers, text[answers].map(ANSWERS))
        if (bad := (text != "") & ~_fits(text, mark)).any():
            if _fits(text[bad].iloc[:1], OTHER[mark]).any():
                raise self.error(bad, f"but the decimal mark is {mark!r}. Use one mark.")
            raise self.error(
                bad, f"which is not a number. Correct it, or leave the cell empty{remedy}."
            )
        plain = text.str.replace("−", "-").str.replace(rf"[^\d{mark}e+-]", "", regex=True)
        values = _floats(plain.str.replace(",", "."))
        if self.cells.dtype != "str":
            typed = self.cells.astype(object).map(lambda c: c if _is_typed(c) else None)
            values = np.fmax(values, typed.to_numpy(float, na_value=np.nan))
        if answers.any() and (abs(values - 0.5) != 0.5)[~np.isnan(values)].any():
            raise self.error(answers, "while other rows hold measurements. Correct it.")
        signed = text.str.endswith("%")
        if signed.any() and (bare := ~signed & (abs(values) > 0)).any():
            raise self.error(
                bare, "while other rows have a % sign. Write them all in one way."
            )
        return values, bool(signed.any())

    def labels(self, codes: Any = (), real: Any = ()) -> "pd.Categorical":
        """The cells as categories. A spreadsheet's 7.0 is the label 7."""
        found, distinct = pd.factorize(self.cells)
        missing = set(map(_likeness, codes))
        spelt: dict[str, str] = {}
        labels: list[str | None] = []
        for code, cell in enumerate(distinct):
            text = cell if isinstance(cell, str) else str(cell).removesuffix(".0")
            text = re.sub(r'^ +"(.*)"$', r"\1", text)  # After a space, quotes are left on.
            text = unicodedata.normalize("NFC", " ".join(text.split()))
            likeness = _likeness(text)
            if (text.casefold() in MISSING and cell != "NA") or likeness in missing:
                labels.append(None)
            elif text in real or spelt.setdefault(likeness, text) == text:
                labels.append(text)
            else:
                raise self.error(
                    found == code,
                    f"and another row holds {spelt[likeness]!r}. Spell them alike if "
                    "they are the same, or else pass one to --real.",
                )
        return pd.Categorical(labels).take(found, allow_fill=True)


def _likeness(label: str) -> str:
    """What is left of a label without what typing varies: case, accents, stops and zeros."""
    plain = unicodedata.normalize("NFKD", label).casefold().translate(TYPED)
    # Cf is the category of the invisible characters.
    plain = "".join(c for c in plain if unicodedata.category(c) != "Cf")
    plain = re.sub(r"[\u0300-\u036f]|\.(?!\d)", "", plain)
    return re.sub(r"^(-?)0*(\d+)([.,]0+)?$", r"\1\2", plain)


def _is_typed(cell: Any) -> bool:
    """Whether the file stored a number, or nothing, and not text or a date."""
    return (
        cell is None
        or cell is pd.NaT
        or (not isinstance(cell, str | bool) and hasattr(cell, "__float__"))
    )


def _fits(text: "pd.Series[str]", mark: str) -> "pd.Series[bool]":
    return text.str.fullmatch(NUMBER[mark]) & text.str.match(r"[-+−]?[.,]?\d")


def _floats(text: "pd.Series[str]") -> Floats:
    exact = text.mask((text == "") | (text == ".")).astype("double[pyarrow]")
    return np.asarray(exact.to_numpy(float, na_value=np.nan))
