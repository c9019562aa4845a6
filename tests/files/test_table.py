import io
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

from ugtt.files.table import read_columns

KINDS = {"Größe": "number", "p": "probability", "home town": "covariate"}
CLEAN = "Größe,p,home town\n1234.5,0.35,Genève\n-2,,Bern\n3,1,Bern\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [
    ["Größe", "p", "home town"],
    [1234.5, 0.35, "Genève"],
    [-2, None, "Bern"],
    [3, 1, "Bern"],
]


def read(data, kinds=KINDS, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_columns(io.BytesIO(data), kinds, **options)


def assert_clean(table):
    assert_allclose(table[["Größe", "p"]], [[1234.5, 0.35], [-2, np.nan], [3, 1]])
    assert table["home town"].tolist() == ["Genève", "Bern", "Bern"]


def workbook(merged=None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(saved)
    return saved.getvalue()


def ods(span):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        typed = f'office:value-type="{kind}" office:{"string-" * (kind == "string")}value="{value}"'
        spanned = f'table:number-rows-spanned="{span}"' * (value == "Genève")
        return (
            f"<table:table-cell {typed * (value is not None)} {spanned}></table:table-cell>"
        )

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in ROWS
    )
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    return saved.getvalue()


SAVED = {
    "clean": CLEAN,
    "semicolons": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    **{name: GERMAN.encode(name) for name in ["utf-8-sig", "cp1252", "utf-16"]},
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "sep=;\nMy study, wave 2\n\n" + GERMAN,
    "empty rows": CLEAN.replace("\n", "\r\n,,\r\n\r\n"),
    "names": CLEAN.replace("Größe,p,home town", " GRÖSSE , P,Home_Town"),
    "per cent": GERMAN.replace("0,35", "35,0\u00a0%").replace(";1;", ";100%;"),
    "thousands": GERMAN.replace("1234", "1.234"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "minus and NA": CLEAN.replace("-2,", "−2,NA"),
    "row names": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "workbook": workbook(notes=[["p"]], data=[["Title"], [], *ROWS]),
    "OpenDocument": ods(span=1),
    "merged cells": workbook(data=ROWS, merged="C3:C4"),
    "merged header": workbook(data=[ROWS[0], [], *ROWS[1:]], merged="A1:A2"),
    "merged block": workbook(data=ROWS, merged="C3:D4"),
    "margins": workbook(
        data=[[], [], *([None, None, *row] for row in ROWS)], merged="E6:E7"
    ),
    "wide digits": CLEAN.replace("-2", "-２"),
    "short rows": CLEAN.replace("town", "town,note").replace("Genève", "Genève,ok"),
    "trailing separators": CLEAN.replace("e\n", "e,\n").replace("rn\n", "rn,\n"),
    "spaces": CLEAN.replace(",", ", ").replace("Genève", '"Genève"'),
    "workbook of text": workbook(data=[line.split(";") for line in GERMAN.splitlines()]),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(name):
    assert_clean(read(SAVED[name]))


def test_spss_with_a_code_for_missing(tmp_path, monkeypatch):
    table = pd.DataFrame(ROWS[1:], columns=["Größe", "p", "home_town"]).fillna(-9)
    pyreadstat.write_sav(table, tmp_path / "data.sav", missing_ranges={"p": [-9]})
    data = (tmp_path / "data.sav").read_bytes()
    assert_clean(read(data))
    with pytest.raises(ValueError, match="SPSS file cannot be read"):
        read(data[:200])
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ValueError, match="pip install pyreadstat"):
        read(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("Größe,p,home town\n", "no data"),
        (
            "Title\n" + CLEAN.replace(",p,", ",q,"),
            "no column 'p'. The columns are 'Größe', 'q', ",
        ),
        (
            "\n" + CLEAN.replace("-2", "two"),
            "Row 4 of column 'Größe' holds 'two', which is not",
        ),
        (CLEAN.replace("-2", "no"), "Row 3 .* while other rows hold measurements"),
        (workbook(a=ROWS, merged="A3:A4"), "count a person more than once"),
        (CLEAN.replace("-2", "1e999"), "Row 3 .* too large"),
        (CLEAN.replace("0.35", "35"), "Row 2 .* not between 0 and 1"),
        (CLEAN.replace("0.35", "0,35"), "Row 2 has more cells than the header's 3"),
        (CLEAN.replace("-2,,Bern", "-2,1%,Bern"), "Row 2 .* other rows have a % sign"),
        ('Größe,p,home town\n1,0,"\n2,1,"\n3,1,a', "row 2 swallows the rows below"),
        ("Größe\tp\thome town\tnote\n1\t5\t0\ta\t\n2\t6\t1\tb\t", "holds row names"),
        (
            "Größe,p,home town\n" + "1,0,7\n2,1,8\n" * 9 + "-99,1,7",
            "Row 20 .* --missing -99",
        ),
        (
            "Größe,p,home town" + "".join(f"\n1,0,{t}\n2,1," for t in "abc"),
            "cells were merged",
        ),
        (CLEAN.replace("Genève", '"Genève'), "quotation mark that is not closed"),
        (CLEAN.replace("Genève", "7"), "Row 3 .* use --categorical"),
        (CLEAN.replace("Genève", "bern"), "another row holds 'bern'"),
        (CLEAN.replace("Genève", "Bern."), "Row 3 .* another row holds 'Bern.'"),
        (CLEAN.replace("Genève", "Ｂｅｒｎ"), "Row 3 .* Spell them alike"),
        (CLEAN.replace("-2", "2%"), "other rows have a % sign"),
        (CLEAN.replace("town", "town,p"), "both called 'p'"),
        ("Größe,p,home town\n1,0,$5\n2,1,$5", "Row 2 .* not a number.* --categorical"),
        (
            "Größe,p,home town" + "".join(f"\n1,0,{km} km" for km in range(11)),
            "11 different texts, such as '0 km'",
        ),
        (ods(span=2), "merged down several rows"),
        ("Größe,p,home town\n1,,a", "Column 'p' has no values"),
        (GERMAN.replace("-2", "2.5"), "Row 3 .* decimal mark is ','"),
        (b"\x89PNG\r\n\x1a\n\0\0", "Save it as CSV"),
        (workbook(a=ROWS)[:500], "cannot be read as a workbook"),
        (workbook(a=ROWS, b=ROWS), "Pick one with --sheet"),
    ],
    ids=lambda value: value if len(value) < 40 and isinstance(value, str) else "file",
)
def test_the_cause_is_named(data, message):
    with pytest.raises(ValueError, match=message):
        read(data)


def test_answers():
    assert read("a\nYes\nno\nTRUE\n0", {"a": "binary"}).a.tolist() == [1, 0, 1, 0]
    with pytest.raises(ValueError, match=r"Row 3 .* neither 1 nor 0"):
        read("a\n1\n2", {"a": "binary"})


def test_a_sheet_can_be_picked():
    data = workbook(a=ROWS[:2], b=ROWS)
    assert_clean(read(data, sheet="B"))
    with pytest.raises(ValueError, match="The sheets are 'Sheet', 'a', 'b'"):
        read(data, sheet="c")


def test_an_ambiguous_mark_is_settled_by_the_file_or_the_user():
    kinds = {"x": "number", "p": "probability"}
    assert read("x;p\n1.234;0,5\n980;1", kinds).x.tolist() == [1234, 980]
    assert read('x,p\n"1,234",0.5', kinds).x.item() == 1234
    assert read("x;p\n1.234;0,5", kinds, decimal=".").iloc[0].tolist() == [1.234, 0.5]
    assert read("x;p\n1.234;0.5", kinds).x.item() == 1.234
    assert read("x,p\n1.234,50%", kinds).x.item() == 1.234
    assert read("x;p\n1.234;50%", kinds, decimal=",").x.item() == 1234
    assert read("p\n0,5", {"p": "probability"}).p.item() == 0.5
    for text in [
        "x;p\n1.234;0,5",
        "x,p\n980,1%\n1.050,2%",
        "x;p\n1.234;50%",
        'x,p\n"1,234",50%',
    ]:
        with pytest.raises(ValueError, match="Pass --decimal"):
            read(text, kinds)


def test_labels_are_not_numbers():
    labels = read("id,x\n01,\n1.1,\n1.10,\nNone,\nNA,1", {"id": "label"}).id
    assert labels.dropna().tolist() == ["01", "1.1", "1.10", "None"]
    for twin in ("07", "7.0"):
        with pytest.raises(ValueError, match="another row holds '7'"):
            read(f"id\n7\n{twin}", {"id": "label"})


def test_na_is_a_name_where_only_text_is_quoted():
    kinds = {"id": "label", "x": "number"}
    assert read('"id","x"\n"NA",1\nNA,2\n"b",3', kinds).id.dropna().tolist() == ["NA", "b"]
    assert read('"id","x"\n"NA","1"\n"b","3"\n', kinds).id.dropna().tolist() == ["b"]


def test_what_was_decided_is_noted():
    text = "Wave 2\nx;p;who\nMark?;Chance;Name\n57,8%;0,5;é\nM;-9;b\n3%;1;b".encode(
        "cp1252"
    )
    table = read(text, {"x": "number", "p": "probability"}, missing=["m", "-9"])
    assert_allclose(table, [[57.8, 0.5], [np.nan, np.nan], [3, 1]])
    assert list(table.index) == [4, 5, 6]
    for part in [
        "Windows-1252",
        "1 row above",
        "row 3, which has words",
        "x in percentage points",
    ]:
        assert part in "; ".join(table.attrs["notes"])


def test_another_encoding_can_be_named():
    data = "город,x\nОмск,1".encode("cp1251")
    assert read(data, {"город": "label"}, encoding="cp1251")["город"].item() == "Омск"


def test_prose_may_run_over_lines():
    text = 'x,note,p\n1,"well, then, so\nit goes, on, and on",0.5\n2,,1'
    assert read(text, {"x": "number", "p": "probability"}).p.tolist() == [0.5, 1]


def test_what_a_data_file_declares(tmp_path):
    table = pd.DataFrame({"age": [14.0, 15, 14], "wait": [5.0, 60, 7], "wild": [1e15] * 3})
    formats = {"wait": "TIME8", "wild": "DATE11"}
    pyreadstat.write_sav(
        table, tmp_path / "a", variable_measure={"age": "nominal"}, variable_format=formats
    )
    pyreadstat.write_dta(
        table.astype({"age": int}),
        tmp_path / "b",
        variable_value_labels={"age": {14: "young", 15: "old"}},
    )
    table.astype({"age": int}).astype({"age": str}).astype({"age": "category"}).to_parquet(
        tmp_path / "c"
    )
    for name in "abc":
        found = read(
            (tmp_path / name).read_bytes(), {"age": "covariate", "wait": "covariate"}
        )
        assert (list(found.age), list(found.wait)) == (["14", "15", "14"], [5, 60, 7])


def test_codes_are_found_and_declared_however_they_are_stored(tmp_path):
    table = pd.DataFrame({"x": [*range(1, 8)] * 3 + [9]})
    pyreadstat.write_sav(
        table, tmp_path / "a", variable_value_labels={"x": {9: "No answer"}}
    )
    table.replace(9, -99.9).astype("float32").to_parquet(tmp_path / "b")
    table.replace(9, 99_999_999).to_csv(tmp_path / "c")
    for name, code in zip("abc", ["9", "-99.9", "99999999"], strict=True):
        data, kinds = (tmp_path / name).read_bytes(), {"x": "number"}
        with pytest.raises(ValueError, match=f"--missing {code},"):
            read(data, kinds)
        assert read(data, kinds, missing=[code]).x.count() == 21
        assert read(data, kinds, real=[float(code)]).x.count() == 22
    assert read("s\n1.0\n-99.0", {"s": "label"}, missing=["-99"]).s.count() == 1


def test_a_hidden_sheet_is_no_rival():
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=ROWS[:2], b=ROWS)))
    book["a"].sheet_state, saved = "veryHidden", io.BytesIO()
    book.save(saved)
    assert_clean(read(saved.getvalue()))


@pytest.mark.parametrize(
    ("limit", "name"),
    [("MOST_BYTES", "clean"), ("MOST_ROWS", "clean"), ("MOST_UNPACKED", "workbook")],
)
def test_size_limits(monkeypatch, limit, name):
    monkeypatch.setattr(f"ugtt.files.formats.{limit}", 3)
    with pytest.raises(ValueError, match="larger than the limit"):
        read(SAVED[name])


def test_an_accent_is_the_same_however_it_is_encoded():
    table = read("town\nGen\u00e8ve\nGene\u0300ve\nBern", {"town": "label"})
    assert table.town.tolist() == ["Genève", "Genève", "Bern"]


def test_a_code_among_declared_categories_is_not_a_category(tmp_path):
    table = pd.DataFrame({"site": [1.0, 2, 3] * 10 + [-99]})
    pyreadstat.write_sav(table, tmp_path / "a", variable_measure={"site": "nominal"})
    data, kinds = (tmp_path / "a").read_bytes(), {"site": "covariate"}
    with pytest.raises(ValueError, match=r"Row 31 .* looks like a code"):
        read(data, kinds)
    assert read(data, kinds, missing=["-99"]).site.isna().sum() == 1
    assert read(data, kinds, real=[-99]).site.nunique() == 4


@pytest.mark.parametrize("kind", ["sav", "dta", "parquet", "csv"])
def test_days_of_testing_are_categories_in_every_format(tmp_path, kind):
    days = pd.to_datetime(["2020-01-06", "2020-01-07", "2020-03-02"] * 4).date
    table, path = pd.DataFrame({"day": days}), tmp_path / "a"
    if kind in ("sav", "dta"):
        getattr(pyreadstat, f"write_{kind}")(table, path)
    else:
        getattr(table, f"to_{kind}")(path, index=False)
    found = read(path.read_bytes(), {"day": "covariate"}).day
    assert list(found.cat.codes) == [0, 1, 2] * 4


def test_a_ragged_row_deep_in_a_large_file_keeps_its_number():
    rows = ["x,p", *(f"{i % 97}.25,0.{i % 89}" for i in range(900_000))]
    rows[800_000] = "7.5"
    table = read("\n".join(rows), {"x": "number", "p": "probability"})
    assert len(table) == 900_000
    assert table.index[table.p.isna()].tolist() == [800_001]
    assert table.x.loc[800_000:800_002].tolist() == [
        799_998 % 97 + 0.25,
        7.5,
        800_000 % 97 + 0.25,
    ]


SCHOOLS = ["St Mary", "King's", "Hill-Top", "Zürich"]


@pytest.mark.parametrize(
    ("labels", "odd", "message"),
    [
        *(
            (SCHOOLS, twin, "Spell them alike")
            for twin in ["St. Mary", "King’s", "Hill–Top", "Zurich", "Zürich\u200b"]
        ),
        *(
            (SCHOOLS, sign, "a sign among names")
            for sign in ["-", "?", "#NV", r"\N", '""""']
        ),
        (list("1234"), "-99", "--missing -99"),
        (list("1234"), "999", "--missing 999"),
        (SCHOOLS, "1.23456E+11", "has rounded"),
    ],
)
def test_a_label_that_is_no_cluster_of_its_own(labels, odd, message):
    with pytest.raises(ValueError, match=f"Row 14 .*{message}"):
        read("\n".join(["school", *labels * 3, odd]), {"school": "label"})


@pytest.mark.parametrize(
    "labels",
    [
        ["+", "-"],
        ["A+", "A-", "A"],
        ["1-11", "11-1"],
        ["1.1", "11"],
        ["か", "が"],
        ["#1", "a", "b"],
    ],
)
def test_labels_that_only_look_alike(labels):
    assert list(read("\n".join(["a", *labels * 2]), {"a": "label"}).a) == labels * 2


def test_a_short_row_is_refused_if_its_numbers_may_have_slipped():
    text = "id,p,x,age\n1,0.5,70.3,48\n2,0.9,77.2,26\n3,0.3,34\n4,0.4,45.3,56\n5,0.1,50,31"
    with pytest.raises(ValueError, match="Row 4 has 3 cells where others have more"):
        read(text, {"x": "number"})


def test_thousands_may_have_points_beside_commas_between_columns():
    text, kinds = "x,p\n1.406,0.51\n856,0.17", {"x": "number", "p": "probability"}
    with pytest.raises(ValueError, match="Pass --decimal"):
        read(text, kinds)
    assert_allclose(read(text, kinds, decimal=","), [[1406, 0.51], [856, 0.17]])


def test_an_open_quotation_mark_in_a_large_file_is_named():
    rows = ["x,note"] + ["1.25,some words here"] * 600_000
    rows[200] = '1.25,"some words'
    with pytest.raises(ValueError, match=r"Line 201 .* quotation mark"):
        read("\n".join(rows), {"x": "number"})


def test_text_that_has_slipped_into_a_column_of_numbers():
    text = "id,x,age,sex\n1,70.3,48,male\n2,26,female\n3,45.3,56,male\n4,50,31,male"
    with pytest.raises(ValueError, match="Row 3 has 3 cells"):
        read(text, {"x": "number"})


def test_a_last_column_of_numbers_may_be_left_off_for_many():
    rows = ["id,x,known"] + [f"{i},{i % 17}.5" + ",1" * (i < 100) for i in range(1000)]
    assert len(read("\n".join(rows), {"x": "number"})) == 1000


def test_the_advice_for_a_code_spares_the_same_number_in_another_column():
    text = "x,home town\n" + "".join(f"{i % 12},{1 + i % 2}\n" for i in range(36)) + "4,9"
    kinds = {"x": "number", "home town": "label"}
    with pytest.raises(ValueError, match="--missing home_town=9,"):
        read(text, kinds)
    assert read(text, kinds, missing=["home_town=9"]).isna().sum().tolist() == [0, 1]
    with pytest.raises(ValueError, match="names the column 'town'"):
        read(text, kinds, missing=["town=9"])


@pytest.mark.parametrize("labels", [["Habo", "Håbo"], ["AA", "Aa"], ["1+", "2+", "-"]])
def test_a_label_can_be_vouched_for(labels):
    text = "\n".join(["a", *labels * 2])
    with pytest.raises(ValueError, match="--real"):
        read(text, {"a": "label"})
    assert list(read(text, {"a": "label"}, real=labels[-1:]).a) == labels * 2


def test_utf_8_is_taken_for_what_it_is():
    rows = [f"−{i}.3,{kind}" for i in range(20) for kind in ("A−", "B+", "O−")]
    table = read("\n".join(["x,blood", *rows]), {"x": "number", "blood": "label"})
    assert set(table.blood) == {"A−", "B+", "O−"}
