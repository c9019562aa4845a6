"""Turns the bytes of a file into rows of cells."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

MOST_BYTES = 200 * 10**6
#: A workbook is compressed; this is the limit on what it holds.
MOST_UNPACKED = 10**9
MOST_CELLS = 10**8
MOST_LINES = 5 * 10**6


class Grid(NamedTuple):
    """One way to read a file: a sheet of a workbook, or text split at one separator."""

    rows: Iterator[Sequence[Any]]
    sheet: str | None = None
    separator: str | None = None
    first_row: int = 1  # SPSS does not count the header.


def grids(file: BinaryIO, sheet: str | None) -> Iterator[Grid]:
    """Every way to read the file. Its first bytes tell its format, whatever its name."""
    data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise _too_large(f"{MOST_BYTES // 10**6} MB")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(data, sheet)
    if sheet is not None:
        raise ValueError("The file is not a workbook, so it has no sheets. Drop --sheet.")
    return _spss(data) if data.startswith((b"$FL2", b"$FL3")) else _text(data)


def _text(data: bytes) -> Iterator[Grid]:
    import charset_normalizer

    if data.count(b"\n") > MOST_LINES:
        raise _too_large(f"{MOST_LINES:,} lines")
    # Columns of numbers look like noise to the library, so no reading is ruled out for that.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError(
            "The file is not a workbook, an SPSS file, or text in UTF-8, Windows-1252 or "
            "UTF-16 with a byte-order mark. Save it as CSV UTF-8."
        )
    stream = io.StringIO(text, newline="")
    for separator in ";\t|,":  # Commas come last, since a lone column may hold 0,35.
        yield Grid(_split(stream, separator), separator=separator)


def _split(stream: io.StringIO, separator: str) -> Iterator[list[str]]:
    stream.seek(0)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise ValueError(
            f"Line {reader.line_num:,} cannot be read ({error}). "
            "Look for a quotation mark that is not closed."
        ) from None


def _workbook(data: bytes, wanted: str | None) -> Iterator[Grid]:
    import python_calamine as calamine

    has_merges = True
    try:
        if data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
                raise _too_large(f"{MOST_UNPACKED // 10**6:,} MB when unpacked")
            has_merges = (
                "content.xml" not in archive.namelist()
            )  # Calamine sees none in ODS.
            if not has_merges and re.search(
                rb'number-rows-spanned="(?!1")', archive.read("content.xml")
            ):
                raise ValueError(
                    "This ODS file has cells that are merged down several rows. Save it as "
                    "xlsx, in which they can be read."
                )
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            name
            for name in book.sheet_names
            if wanted is None or name.strip().casefold() == wanted.strip().casefold()
        ]
        if not names:
            listed = ", ".join(map(repr, book.sheet_names))
            raise ValueError(f"There is no sheet {wanted!r}. The sheets are {listed}.")
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows = sheet.to_python(skip_empty_area=False)
            # A cell merged downwards, such as a school's name, belongs to all its rows.
            for (top, left), (bottom, right) in (
                sheet.merged_cell_ranges if has_merges else []
            ):
                for row in rows[top + 1 : bottom + 1]:
                    if left == right < len(row):
                        row[left] = rows[top][left]
            yield Grid(iter(rows), sheet=name)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"The file cannot be read as a workbook ({error}). Unpack it if it is an "
            "archive, or save it again without a password."
        ) from None


def _spss(data: bytes) -> Iterator[Grid]:
    try:
        import pyreadstat
    except ImportError:
        raise ValueError(
            "Reading SPSS files needs the extra 'spss'. Run: pip install pyreadstat"
        ) from None
    try:
        _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True)
        if (about.number_rows or 0) * len(about.column_names) > MOST_CELLS:
            raise _too_large(f"{MOST_CELLS:,} cells")
        table, _ = pyreadstat.read_sav(io.BytesIO(data), output_format="pandas")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(
            f"The SPSS file cannot be read ({error}). Save it again."
        ) from None
    cells = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    yield Grid(iter([list(table.columns), *cells]), first_row=0)


def _too_large(limit: str) -> ValueError:
    return ValueError(
        f"The file is larger than the limit of {limit}. Save only the columns that you "
        "need, or load it in Python and call ugtt.ttest."
    )
