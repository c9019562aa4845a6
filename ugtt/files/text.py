"""Opens text whose columns are separated by a character."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd
lazy import charset_normalizer
lazy import pyarrow.csv as arrow
lazy from pyarrow import ArrowInvalid, py_buffer

from ugtt.files.cells import MISSING

#: The header must be among this many first rows.
HEADER_ROWS = 100

#: What a loader puts for NA, so that a cell which still holds NA is a name, such as Namibia's.
GAP = "."

NUMERIC = re.compile(r" *[-.,]?\d")


class Grid(NamedTuple):
    """One way to read a file: a sheet of a workbook, or text split at one separator."""

    #: The first rows, among which the header is sought.
    head: Sequence[Sequence[Any]]
    #: From the header's row number and some columns' places to those columns, by row number.
    load: Callable[[int, list[int]], pd.DataFrame]
    #: What was decided for the user.
    notes: list[str]
    sheet: str | None = None
    separator: str | None = None
    #: The places of the columns that the file declares to be categories, once they are loaded.
    nominal: Collection[int] = ()
    #: For each place, the values that have a label.
    labelled: Mapping[int, Collection[Any]] = {}
    #: The first row and the place of each cell that is merged downwards, from 0.
    merged: Sequence[tuple[int, int]] = ()


def grids(data: bytes, encoding: str | None) -> Iterator[Grid]:
    """The text, split at each separator in turn."""
    # Columns of numbers look like noise to the library, so no reading is ruled out for that.
    matches = charset_normalizer.from_bytes(
        data,
        cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"],
        threshold=100,
        preemptive_behaviour=False,
    )
    # Other encodings are hardly ever valid UTF-8 by chance.
    match = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if match is not None and (match.encoding != "utf_8" or match.bom):
        data = str(match).encode()
    if match is None or b"\0" in data:
        raise ValueError(
            f"The file is not a workbook, a data file, or text in {encoding or 'a usual encoding'}."
            " Save it as CSV UTF-8, or name its --encoding."
        )
    guessed = match.encoding == "cp1252" and not encoding
    notes = ["as Windows-1252; if letters are wrong, pass --encoding"] * guessed
    del match, matches
    for separator in ";\t|,":  # Commas come last, since a lone column may hold 0,35.
        head = [row for _, row in islice(_records(data, separator), HEADER_ROWS)]
        yield Grid(head, partial(_load, data, separator, head), notes, separator=separator)


def _records(data: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of the line on which it ends."""
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    end = 0
    try:
        for row in reader:
            yield (end := reader.line_num), row
    except csv.Error as error:
        raise ValueError(
            f"Line {end + 1:,} cannot be read ({error}). "
            "Look for a quotation mark that is not closed."
        ) from None


def _load(
    data: bytes, separator: str, head: list[list[str]], header: int, places: list[int]
) -> pd.DataFrame:
    named, rows = len(head[header - 1]), [row for row in head[header:] if any(row)]
    usual = sorted(rows, key=len)[len(rows) // 2] if rows else head[header - 1]
    width = max(len(usual), max(places) + 1)
    quoted = b'"' in data
    # R quotes text but not numbers, so its "NA" is a name. Others may quote everything.
    all_quoted = quoted and data.count(b'"') >= 2 * named * data.count(b"\n")
    try:
        wanted = sorted({*places, *range(named, width)})
        table, ragged = _parse(data, separator, width, wanted, all_quoted)
    except ArrowInvalid:
        # A cell runs on for megabytes. The slower reader can say where it starts.
        _refuse_stray_quotes(data, separator, named, header)
        raise
    if quoted and len(table) + len(ragged) < len(data.splitlines()):
        _refuse_stray_quotes(data, separator, named, header)
    if ragged:
        split = {n: next(_records(row.encode(), separator))[1] for n, row in ragged.items()}
        short = {
            n: row
            for n, row in split.items()
            if n > header
            and max(*places, 1) < len(row) < min(width, named)
            and any(row[1:])
        }
        _refuse_slipped(short, usual, rare=len(short) <= max(2, len(table) / 20))
        others = pd.DataFrame(
            map(dict, map(enumerate, split.values())), list(split), dtype=str
        ).replace("NA", GAP)
        kept = [i for i in range(others.shape[1]) if i in table or i >= named]
        table = pd.concat([table, others[kept]]).sort_index().fillna("")
    table = table.loc[header + 1 :]

    beyond = table.loc[:, table.columns.to_numpy() >= named].apply(
        lambda cells: cells.str.strip() != ""
    )
    remedy = "If the first column holds row names, start the header with a separator."
    if beyond.any(axis=None):
        raise ValueError(
            f"Row {beyond.any(axis=1).idxmax():,} has more cells than the header's {named}. Name "
            f"every column, and put quotation marks around values that contain {separator!r}. "
            + remedy
        )
    if (
        width == named + 1
        and named - 1 not in places
        and _are_row_names([row[0] for row in rows])
    ):
        raise ValueError(
            f"The rows have one cell more than the header, so its names may be out of place. "
            f"{remedy} If not, end the header with one."
        )
    return pd.DataFrame(table[places])


def _parse(
    data: bytes, separator: str, width: int, wanted: list[int], all_quoted: bool
) -> tuple[pd.DataFrame, dict[int, str]]:
    """The wanted cells of the rows that have this width, and the other rows, by row number."""
    names, ragged = [str(i) for i in range(width)], {}

    def set_aside(row: Any) -> str:
        ragged[row.number] = row.text
        return "skip"

    read = partial(
        arrow.read_csv,
        py_buffer(data if data.endswith(b"\n") else data + b"\n"),
        parse_options=arrow.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        convert_options=arrow.ConvertOptions(
            include_columns=[names[i] for i in wanted],
            column_types=dict.fromkeys(names, "large_string"),
            null_values=["NA"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=all_quoted,
        ),
    )
    options = partial(arrow.ReadOptions, column_names=names, block_size=2**22)
    cells = read(options())
    if ragged:  # Threads cannot number the rows.
        ragged.clear()
        cells = read(options(use_threads=False))
    table = cells.to_pandas().rename(columns=int).fillna(GAP)
    table.index = pd.RangeIndex(1, len(table) + len(ragged) + 1).difference(list(ragged))
    return table, ragged


def _refuse_slipped(short: dict[int, list[str]], usual: list[str], rare: bool) -> None:
    """Refuse a short row, unless what it lacks seems to be a last column that is optional."""
    for number, row in short.items():
        # Text has moved to where a number belongs; or any of several numbers may be the one.
        last = usual[len(row) - 1] if len(row) <= len(usual) else ""
        moved = NUMERIC.match(last) and row[-1].isalpha() and row[-1].lower() not in MISSING
        if moved or (rare and NUMERIC.match(usual[-1])):
            raise ValueError(
                f"Row {number:,} has {len(row)} cells where others have more, so its values "
                "may be in the wrong columns. Write a separator for each empty cell."
            )


def _are_row_names(cells: list[str]) -> bool:
    """Whether R could have written these: all different, and not measurements."""
    if all(cell.isdecimal() for cell in cells):
        return list(map(int, cells)) == sorted(set(map(int, cells)))
    return len(set(cells)) == len(cells) and all(cell[:1].isalpha() for cell in cells)


def _refuse_stray_quotes(data: bytes, separator: str, width: int, header: int) -> None:
    """Refuse a quoted cell that runs over lines which are rows in their own right."""
    lines, start = data.splitlines(), 0
    for number, (end, _) in enumerate(_records(data, separator), 1):
        split = [
            re.sub(rb'"[^"]*"', b"0", line).split(separator.encode())
            for line in lines[start:end]
        ]
        # Prose has commas too, but it seldom has this many, with a number between them.
        rows = [
            c
            for c in split
            if len(c) >= width and any(x.strip()[:1].isdigit() for x in c[:-1])
        ]
        if number > header and len(rows) > 1:
            raise ValueError(
                f"A cell in row {number:,} swallows the rows below it. "
                "Look for a quotation mark that is not closed."
            )
        start = end
