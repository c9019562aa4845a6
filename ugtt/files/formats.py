"""Opens workbooks, SPSS, Stata and Parquet files, and tells them from text."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

import pandas as pd
lazy import python_calamine as calamine
lazy from pyarrow import ArrowException, BufferReader, parquet, types

from ugtt.files import text
from ugtt.files.text import HEADER_ROWS, Grid

MOST_BYTES = 200 * 10**6
#: A workbook is compressed; this is the limit on what it holds.
MOST_UNPACKED = 10**9
MOST_ROWS = 5 * 10**6

#: The formats in which SPSS and Stata show a number as a date.
DATE = re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|%t?[dcC]|%tm")


def grids(
    file: BinaryIO, sheet: str | None, encoding: str | None, dates: bool
) -> Iterator[Grid]:
    """Every way to read the file. Its first bytes tell its format, whatever its name."""
    data = file.read(MOST_BYTES + 1)
    _limit(len(data), MOST_BYTES, "bytes")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(data, sheet)
    if sheet is not None:
        raise ValueError("The file is not a workbook, so it has no sheets. Drop --sheet.")
    if data.startswith((b"$FL2", b"$FL3")):
        return _statistical(data, "SPSS", dates)
    # Before version 13, Stata began with a release, a byte order and the number 1.
    if data.startswith(b"<stata_dta>") or data[1:4] in (b"\1\1\0", b"\2\1\0"):
        return _statistical(data, "Stata", dates)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return _parquet(data)
    _limit(data.count(b"\n"), MOST_ROWS, "rows")
    return text.grids(data, encoding)


def _workbook(data: bytes, wanted: str | None) -> Iterator[Grid]:
    has_merges = True
    try:
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            unpacked = sum(part.file_size for part in archive.infolist())
            _limit(unpacked, MOST_UNPACKED, "bytes when unpacked")
            has_merges = "content.xml" not in archive.namelist()  # None are seen in ODS.
            spans = b"" if has_merges else archive.read("content.xml")
            if spans.count(b"rows-spanned=") > spans.count(b'rows-spanned="1"'):
                raise ValueError(
                    "This ODS file has cells that are merged down several rows. Save it as "
                    "xlsx, in which they can be read."
                )
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == s.visible.Visible]
        if wanted is not None:
            names = [
                n for n in book.sheet_names if n.strip().lower() == wanted.strip().lower()
            ]
        if not names:
            listed = ", ".join(map(repr, book.sheet_names))
            raise ValueError(f"There is no sheet {wanted!r}. The sheets are {listed}.")
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            head = sheet.to_python(skip_empty_area=False, nrows=HEADER_ROWS)
            merged = (has_merges and sheet.merged_cell_ranges) or []
            tall = [start for start, end in merged if end[0] > start[0]]
            notes = [f"the sheet {name!r}"] * (len(book.sheet_names) > 1)
            yield Grid(head, partial(_sheet, sheet, merged), notes, sheet=name, merged=tall)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"The file cannot be read as a workbook ({error}). Unpack it if it is an "
            "archive, or save it again without a password."
        ) from None


def _sheet(sheet: Any, merged: Any, header: int, places: list[int]) -> pd.DataFrame:
    left = sheet.start[1]
    rows = {
        number: row
        for number, row in enumerate(sheet.iter_rows(), 1)
        if number > header and row.count("") < len(row)
    }
    table = pd.DataFrame(rows.values(), list(rows), range(left, sheet.end[1] + 1), object)
    # A cell that is merged downwards, such as a school's name, belongs to all its rows.
    for (top, column), (bottom, _) in merged:
        if top + 1 in rows and column in table:
            table.loc[top + 1 : bottom + 1, column] = rows[top + 1][column - left]
    table = table.reindex(columns=places, fill_value="")
    return table.mask(table == "NA", text.GAP)


def _statistical(data: bytes, kind: str, dates: bool) -> Iterator[Grid]:
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            f"Reading {kind} files needs the extra 'spss'. Run: pip install pyreadstat"
        ) from None

    def read(**options: Any) -> Any:
        reader: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
        try:
            return reader(
                io.BytesIO(data), disable_datetime_conversion=not dates, **options
            )
        except (
            pyreadstat.ReadstatError,
            pyreadstat.PyreadstatError,
            OverflowError,
        ) as error:
            raise ValueError(
                f"The {kind} file cannot be read ({error}). Save it again."
            ) from None

    about = read(metadataonly=True)[1]
    _limit(about.number_rows or 0, MOST_ROWS, "rows")
    names, labels = about.column_names, about.variable_value_labels

    def load(_: int, places: list[int]) -> pd.DataFrame:
        table = read(usecols=[names[i] for i in places])[0]
        for name, values in table.items():  # Stata has no other way to declare categories.
            whole = kind == "Stata" and values.dropna().isin(labels.get(name, [])).all()
            day = DATE.match(about.original_variable_types[name])  # As in a file of text.
            if whole or day or about.variable_measure.get(name) == "nominal":
                nominal.add(names.index(name))
        return _numbered(table[[names[i] for i in places]], places)

    nominal: set[int] = set()
    labelled = {names.index(name): list(values) for name, values in labels.items()}
    yield Grid([names], load, [], nominal=nominal, labelled=labelled)


def _parquet(data: bytes) -> Iterator[Grid]:
    def load(_: int, places: list[int]) -> pd.DataFrame:
        table = file.read([fields[i].name for i in places])
        found = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
        for field in table.schema:
            if types.is_duration(field.type):
                found[field.name] = found[field.name].dt.total_seconds()
            elif types.is_nested(field.type):
                found[field.name] = found[field.name].map(str)
        return _numbered(found, places)

    try:
        file = parquet.ParquetFile(BufferReader(data))
    except (ArrowException, OSError) as error:
        raise ValueError(
            f"The Parquet file cannot be read ({error}). Save it again."
        ) from None
    _limit(file.metadata.num_rows, MOST_ROWS, "rows")
    fields = list(file.schema_arrow)
    nominal = {i for i, field in enumerate(fields) if types.is_dictionary(field.type)}
    yield Grid([[field.name for field in fields]], load, [], nominal=nominal)


def _numbered(table: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    return table.set_axis(places, axis=1).set_axis(pd.RangeIndex(1, len(table) + 1))


def _limit(size: int, most: int, unit: str) -> None:
    if size > most:
        raise ValueError(
            f"The file is larger than the limit of {most:,} {unit}. Save only the part that "
            "you need, or load it in Python and call the package."
        )
