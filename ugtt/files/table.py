"""Finds the wanted columns in a file, and reads each as what it is meant to be."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any, BinaryIO, Literal

import numpy as np
import pandas as pd

from ugtt.codes import among, find_code, is_code, spelt
from ugtt.files import formats, summaries
from ugtt.files.cells import ANSWERS, OTHER, Column
from ugtt.files.dates import dates
from ugtt.files.text import Grid

#: A covariate or a clue is numbers if any cell is a number, and labels otherwise.
Kind = Literal["number", "probability", "binary", "label", "covariate", "clue", "date"]
MEASURED = ("number", "probability", "binary")

#: A survey tool puts up to this many rows of text under the header.
MOST_SUBHEADS = 3


def read_columns(
    file: BinaryIO,
    kinds: Mapping[str, Kind],
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    missing: Collection[str] = (),
    real: Collection[float | str] = (),
) -> pd.DataFrame:
    """The named columns, indexed by row number, with NaN for what is missing.

    The table's ``attrs["notes"]`` lists what was skipped, or decided for the user.
    """
    options = formats.grids(file, sheet, encoding, "date" in kinds.values())
    grid, header, names = find_header(options, list(kinds))
    places, notes = {name: _place(name, names) for name in kinds}, list(grid.notes)
    if titles := sum(any(row) for row in grid.head[: header - 1]):
        notes.append(
            f"without {titles:,} rows above the header".replace(" 1 rows", " 1 row")
        )
    # The first column shows that a row is somebody's, even if the wanted cells are empty.
    cells = grid.load(header, sorted({0, *places.values()}))
    if (empty := (cells[0] == "") | (cells[0] == " ")).any():
        blank = cells[empty].apply(lambda column: column.astype(str).str.strip() == "")
        cells = cells.drop(blank.index[blank.all(axis=1)])
    cells = _without_subheads(
        cells, [places[n] for n in kinds if kinds[n] in MEASURED], notes
    )
    if cells.empty:
        raise ValueError("The file has a header but no data. It needs a row per person.")
    codes = {name: _declared(missing, name, names) for name in kinds}
    columns = {
        name: _without(Column(name, cells[places[name]]), codes[name]) for name in kinds
    }
    real_labels = [each if isinstance(each, str) else spelt(each) for each in real]
    real_numbers = [each for each in real if not isinstance(each, str)]

    for name in kinds:
        if kinds[name] == "number" and any(
            top >= header and at == places[name] for top, at in grid.merged
        ):
            raise ValueError(
                f"Column {name!r} has cells that are merged over several rows, which would "
                "count a person more than once. Give each person one row."
            )

    numeric = {name: columns[name] for name in kinds if kinds[name] in MEASURED}
    for name in (name for name in kinds if kinds[name] in ("covariate", "clue")):
        if places[name] in grid.nominal:
            if _mostly_differ(columns[name].cells.nunique(), len(cells)):
                raise ValueError(
                    f"The file declares column {name!r} to be categories, but most of its "
                    "values differ. Declare it a number (in SPSS, Scale), or use --categorical."
                )
            notes.append(f"{name} as categories, as the file declares")
        elif columns[name].has_numbers():
            numeric[name] = columns[name]
    marks = _decimal_marks(numeric, decimal, grid.separator, notes)
    table = pd.DataFrame(index=cells.index)
    for name, column in columns.items():
        if name in numeric:
            table[name] = _numbers(column, kinds[name], marks[name], codes[name], notes)
        elif kinds[name] == "date":
            table[name] = dates(column, date_order, notes)
        else:
            table[name] = _labels(column, kinds[name], codes[name], real_labels)
        if table[name].isna().all():
            raise ValueError(
                f"Column {name!r} has no values. Fill it in, or name another. If it holds "
                "formulas, open the workbook and save it again."
            )

    def everything() -> pd.DataFrame:  # A statistical package's file may be very wide.
        return grid.load(header, list(range(len(names)))) if len(grid.head) > 1 else cells

    if "date" not in kinds.values():  # A summary has no date.
        summaries.refuse(
            table[[n for n in kinds if kinds[n] in MEASURED[:2]]], everything, real_numbers
        )
    for name, column in columns.items():
        if name in numeric:
            values = table[name].to_numpy()
            _refuse_range(column, kinds[name], values)
        elif kinds[name] in ("label", "covariate"):
            _refuse_markers(column, table[name].array, real_labels)
            values = _as_numbers(table[name].array)
        if kinds[name] in ("number", "label", "covariate"):
            labelled = grid.labelled.get(places[name], ()) if name in numeric else ()
            _refuse_code(column, values, _code(values, real_numbers, labelled), table)
    table.attrs["notes"] = notes
    return table


def key(name: str) -> str:
    """A column's name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def find_header(grids: Any, wanted: list[str]) -> tuple[Grid, int, list[str]]:
    """The first row that names every wanted column: its grid, its number and its names."""
    keys, found = set(map(key, wanted)), []
    best: tuple[tuple[int, int], list[str]] = ((0, 0), [])
    for grid in grids:
        for number, row in enumerate(grid.head, 1):
            names = [str(cell).strip().removesuffix(".0") for cell in row]
            hits = len(keys.intersection(map(key, names)))
            if hits == len(keys):
                found.append((grid, number, names))
                break
            words = sum(name[:1].isalpha() for name in names)
            if (score := (hits, words or bool(any(names)))) > best[0]:
                best = (score, names)
        if found and grid.sheet is None:
            break
    if len(found) > 1:
        sheets = ", ".join(repr(grid.sheet) for grid, *_ in found)
        raise ValueError(
            f"The sheets {sheets} all have these columns. Pick one with --sheet."
        )
    if found:
        return found[0]
    names = [name for name in best[1] if name]
    if not names:
        raise ValueError("The file is empty. It needs a header and a row per person.")
    absent = " or ".join(repr(name) for name in wanted if key(name) not in map(key, names))
    listed = ", ".join(repr(name[:60]) for name in names[:50]) + ", ..." * (len(names) > 50)
    hint = " Separate columns by commas, semicolons or tabs." * (len(names) == 1)
    raise ValueError(f"There is no column {absent}. The columns are {listed}.{hint}")


def _place(name: str, names: list[str]) -> int:
    places = [i for i, other in enumerate(names) if other == name]
    places = places or [i for i, other in enumerate(names) if key(other) == key(name)]
    if len(places) > 1:
        raise ValueError(
            f"Columns {places[0] + 1} and {places[1] + 1} are both called {name!r}. Rename one."
        )
    return places[0]


def _without_subheads(
    cells: pd.DataFrame, measured: list[int], notes: list[str]
) -> pd.DataFrame:
    """Drop the first rows if they have words, such as questions, for every measurement."""
    for skipped in range(min(MOST_SUBHEADS + 1, len(cells)) * bool(measured)):
        text = Column("", cells[measured].iloc[skipped].astype(object)).text
        if text.isin(["", *ANSWERS]).any() or text.str.match(r"\W{0,2}\d").any():
            notes += [
                f"without row {n:,}, which has words for numbers"
                for n in cells.index[:skipped]
            ]
            return cells[skipped:]
    return cells


def _declared(missing: Collection[str], name: str, header: list[str]) -> list[str]:
    """One column's codes for missing. A code such as age=99 holds for that column alone."""
    split = [code.rpartition("=") for code in missing]
    for where, _, _ in split:
        if where and key(where) not in map(key, header):
            raise ValueError(
                f"--missing names the column {where!r}, but the file has none."
            )
    return [code for where, _, code in split if key(where) in ("", key(name))]


def _without(column: Column, codes: Collection[str]) -> Column:
    """The column with the user's words for missing made empty."""
    if not codes or pd.api.types.is_numeric_dtype(column.cells):
        return column
    text = column.cells.astype(str).str.strip().str.lower()
    return column._replace(
        cells=column.cells.astype(object if column.cells.dtype != "str" else str).mask(
            text.isin([c.lower() for c in codes]), ""
        )
    )


def _decimal_marks(
    columns: Mapping[str, Column],
    given: str | None,
    separator: str | None,
    notes: list[str],
) -> dict[str, str]:
    """Each column's decimal mark. One that has only numbers like 1.234 needs other evidence."""
    own = {name: column.decimal_mark() for name, column in columns.items()}
    others = set(own.values()) - {None} or ({"."} if separator == "," else set())
    marks = {}
    for name, column in columns.items():
        marks[name] = own[name] or given or "."
        if own[name] or given or pd.api.types.is_numeric_dtype(column.cells):
            continue
        text = column.text
        if (marked := text.str.contains(r"\d[.,]\d\d\d")).any():
            mark = "." if "." in text[marked].iloc[0] else ","
            hundreds = text.str.fullmatch(r"-?\d\d\d").any()  # As in 980 beside 1.050.
            settled = any(own.values())
            if others == {mark} and not hundreds:
                marks[name] = mark
            elif others == {OTHER[mark]} and settled and (hundreds or separator == mark):
                marks[name] = OTHER[mark]
                notes.append(f"{mark!r} in {name} as marking thousands")
            else:
                raise column.error(
                    marked,
                    "whose mark may stand for decimals or thousands. Pass --decimal.",
                )
    return marks


def _numbers(
    column: Column, kind: Kind, mark: str, codes: Collection[str], notes: list[str]
) -> Any:
    remedy = "; if the column holds categories, use --categorical" * (kind == "covariate")
    values, per_cent = column.numbers(mark, remedy)
    if codes:
        declared = pd.to_numeric(
            pd.Series(list(codes)).str.replace(",", "."), errors="coerce"
        )
        values = np.where(among(values, declared.to_numpy()), np.nan, values)
    if per_cent and kind != "probability":
        notes.append(f"{column.name} in percentage points")
    return values / 100 if per_cent and kind == "probability" else values


def _refuse_code(
    column: Column, values: Any, code: float | None, table: pd.DataFrame
) -> None:
    if code is None:
        return
    # The advice must not wipe out the same number where it is a measurement.
    shared = table.drop(columns=column.name).isin([code, spelt(code)]).any(axis=None)
    where = f"{'_'.join(column.name.split())}=" if shared else ""
    raise column.error(
        values == code,
        "which stands apart from all other values, and looks like a code for missing. Pass "
        f"--missing {where}{spelt(code)}, or --real {spelt(code)} if it is a measurement.",
    )


def _refuse_range(column: Column, kind: Kind, values: Any) -> None:
    if np.isinf(values).any():
        raise column.error(np.isinf(values), "which is too large. Correct it.")
    if kind == "binary" and (other := ~np.isin(values, [0, 1]) & ~np.isnan(values)).any():
        raise column.error(other, "which is neither 1 nor 0. Recode it.")
    if kind == "probability" and (outside := (values < 0) | (values > 1)).any():
        raise column.error(
            outside,
            "which is not between 0 and 1. Write percentages as 35% or 0.35, and declare a "
            "code for missing with --missing.",
        )


def _code(values: Any, real: Any, labelled: Collection[Any]) -> float | None:
    """A code for missing. One that the file gives a label need only skip a step of the scale."""
    for v in labelled:
        if isinstance(v, str) or not is_code(v) or v not in values or v in real:
            continue
        if not among([v - 1, v + 1], [*labelled]).any():
            if not np.isin([v - 1, v + 1], values).any():
                return float(v)
            break
    return find_code(values, real)


def _refuse_markers(column: Column, labels: Any, real: Any) -> None:
    """Refuse a label that stands for no answer, or has lost what told it from others."""
    names = labels.categories
    # Such as ?, #NV or a ditto mark.
    signs = names.str.fullmatch(r"[^\pL\pN]+|\\N|#\pL+(/0)?[!?]?")
    signs &= ~names.isin(real)
    if 0 < signs.sum() < len(names) / 2:
        raise column.error(
            labels.isin(names[signs]),
            "which is a sign among names. If it means missing, declare it with --missing; "
            "if it is a name, with --real. Write out a ditto mark.",
        )
    if (rounded := names.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d\d")).any():
        raise column.error(
            labels.isin(names[rounded]),
            "a long number that a spreadsheet has rounded. Save the column as text.",
        )


def _as_numbers(labels: Any) -> Any:
    """Each row's label as a number; or no rows, unless all labels are numbers."""
    numbers = np.asarray(pd.to_numeric(labels.categories, errors="coerce"), float)
    return (
        np.r_[numbers, np.nan][labels.codes] if np.isfinite(numbers).all() else numbers[:0]
    )


def _mostly_differ(levels: int, rows: int) -> bool:
    """Whether there are too many distinct values for categories."""
    return levels > max(10, rows / 2)


def _labels(
    column: Column, kind: Kind, codes: Collection[str], real: Collection[str]
) -> "pd.Categorical":
    labels = column.labels(codes, real)
    levels, gaps = len(labels.categories), pd.isna(labels)
    if kind == "covariate" and _mostly_differ(levels, len(labels)):
        raise ValueError(
            f"Column {column.name!r} holds {levels:,} different texts, such as "
            f"{labels.categories[0][:40]!r}. If they are measurements, write them as "
            "plain numbers; if they are categories, use --categorical."
        )
    if kind != "clue" and not gaps[0] and 2 < levels == (~gaps).sum() <= gaps.sum():
        raise column.error(
            gaps,
            "and each label stands only once, as if cells were merged. Write it in every row.",
        )
    return labels
