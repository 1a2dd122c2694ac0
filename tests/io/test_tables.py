"""One table, saved and typed in many ways, is the same data."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cp4gen import InputError, read

ROWS = [
    ["station", "name", "date", "height", "t_obs", "t_m1", "t_m2", "t_m3"],
    ["02", "Tromsø", "2025-01-03", "10.5", "-1.25", "1200.5", "2.5", "3.75"],
    ["10", "Zürich", "2025-01-14", "408.0", "4.5", "5.5", "", "7.25"],
    ["11", "Orléans", "2025-02-01", "99.0", "", "8.5", "9.5", "-10.5"],
]


def text(rows=ROWS, separator=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **{"lineterminator": "\n"} | options).writerows(rows)
    return out.getvalue()


def dated(*dates):
    return text([ROWS[0], *([*row[:2], date, *row[3:]] for row, date in zip(ROWS[1:], dates, strict=True))])


def of(content, name="f.csv", **keywords):
    return read((name, content.encode() if isinstance(content, str) else content), **keywords)


def check(data):
    np.testing.assert_array_equal(
        data.ensembles[:, :, 0], [[1200.5, 2.5, 3.75], [5.5, np.nan, 7.25], [8.5, 9.5, -10.5]]
    )
    np.testing.assert_array_equal(data.observations[:, 0], [-1.25, 4.5, np.nan])
    assert data.labels.to_numpy().tolist() == [row[:3] for row in ROWS[1:]]
    assert data.features.to_numpy().ravel().tolist() == [10.5, 408, 99]
    assert [name.lower() for name in data.outputs] == ["t"]


COMMAS = text(separator=";").replace(".", ",")
SPELLINGS = {
    "clean": text(),
    "no last line break": text().rstrip(),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "spaces": text([[cell or "NA" for cell in row] for row in ROWS], " ").replace(" ", "   "),
    "decimal commas": COMMAS,
    "quoted decimal commas": text([[cell.replace(".", ",") for cell in row] for row in ROWS]),
    "thousands points": COMMAS.replace("1200,5", "1.200,5"),
    "thousands commas": text().replace("1200.5", '"1,200.5"'),
    "thousands spaces": COMMAS.replace("1200,5", "1\u202f200,5"),
    "typographic minus": text().replace(",-", ",−"),
    "full-width digits": text().replace("3.75", "３.７５"),
    "Fortran exponent": text().replace("1200.5", "1.2005D+03"),
    "byte-order mark": text().encode("utf-8-sig"),
    "Windows": COMMAS.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": text(separator="\t").encode("utf-16"),
    "old Mac line ends": text(lineterminator="\r"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "padded": text().replace(",", " , "),
    "titles": "Forecasts, winter 2025\nIssued,2025-01-01\n\n" + text(),
    "padded title": "Forecasts;;;;;;;\n;;;;;;;\n" + COMMAS,
    "separator hint": "sep=;\n" + COMMAS,
    "comments": '# a 2" gauge\n# lat, lon\n' + text(),
    "blank rows": text().replace("\n", "\n\n,,,\n"),
    "units": text([ROWS[0], ["", "", "", "m", "°C", "°C", "°C", "°C"], *ROWS[1:]]),
    "footer": text() + "Source: the archive\n",
    "totals": text() + "Total,,,517.5,3.25,1214.5,12,0.5\n",
    "two files in one": text(ROWS[:2]) + text([ROWS[0], *ROWS[2:]]),
    "margins": text([["", *row, ""] for row in ROWS]),
    "upper case": text([[name.upper() for name in ROWS[0]], *ROWS[1:]]),
    "words for gaps": text().replace(",,", ",N/A,"),
    "transposed": text(zip(*ROWS, strict=True)),
    "day first": dated("03/01/2025", "14/01/2025", "01/02/2025"),
    "month first": dated("1/3/25", "1/14/25", "2/1/25"),
    "month names": dated("3 Jan 2025", "January 14, 2025", "01-Feb-25"),
    "compact dates": dated("20250103", "20250114", "20250201"),
    "serial dates": dated("45660", "45671", "45689"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_result(spelling):
    check(data := of(SPELLINGS[spelling]))
    if spelling in ("titles", "units", "footer", "totals", "two files in one"):
        assert any(note.startswith("Left out") for note in data.notes)


def test_a_path_an_upload_and_a_gzipped_file_agree(tmp_path):
    (tmp_path / "F.CSV.GZ").write_bytes(gzip.compress(text().encode()))
    assert read(tmp_path / "F.CSV.GZ").digest == of(text()).digest


def typed():
    return pd.read_csv(io.StringIO(text()), dtype={"station": str}, parse_dates=["date"])


def test_parquet():
    check(of(typed().to_parquet(), "f.parquet"))


def test_parquet_with_the_members_in_a_list():
    table = pd.DataFrame({"flow": [[1.0, 2.0, 0.1 + 0.2], [3.0]], "flow_obs": [5.0, 6.0]})
    data = of(table.to_parquet(), "f.parquet")
    np.testing.assert_array_equal(data.ensembles[:, :, 0], [[1, 2, 0.1 + 0.2], [3, np.nan, np.nan]])


def test_a_workbook_is_read_from_its_first_sheet_with_a_table():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["About these forecasts"])
    sheet = book.create_sheet("Data")
    for row in [
        ["Winter"],
        [],
        ROWS[0],
        *typed().astype(object).where(typed().notna(), None).to_numpy().tolist(),
    ]:
        sheet.append(row)
    sheet["A4"], sheet["A4"].number_format = 2, "00"
    book.save(file)
    data = of(file.getvalue(), "f.xlsx")
    check(data)
    assert any("sheet Data" in note for note in data.notes)
    with pytest.raises(InputError, match="no sheet named Summer"):
        of(file.getvalue(), "f.xlsx", sheet="Summer")


def test_a_workbook_may_have_blank_and_short_rows():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ["obs", "m1", "m2"], [1, 2, 3], [], [4, 5]:
        book.active.append(row)
    book.save(file)
    np.testing.assert_array_equal(of(file.getvalue(), "f.xlsx").ensembles[:, :, 0], [[2, 3], [5, np.nan]])


def test_an_ambiguous_date_is_said_and_not_guessed():
    content = "date,obs,m1,m2\n01/02/2025,1,2,3\n03/02/2025,4,5,6\n"
    assert of(content).labels["date"][0] == "01/02/2025"
    assert any("dayfirst" in note for note in of(content).notes)
    assert of(content, dayfirst=True).labels["date"].tolist() == ["2025-02-01", "2025-02-03"]
    assert of(content, dayfirst=False).labels["date"].tolist() == ["2025-01-02", "2025-03-02"]


def test_times_with_an_offset_become_utc():
    data = of("time,obs,m1,m2\n2025-01-01 00:30:00+01:00,1,2,3\n")
    assert data.labels["time"][0] == "2024-12-31T23:30Z"


def test_an_ambiguous_number_asks_for_the_decimal_mark():
    content = "obs;m1;m2\n1.234;58;2.500\n"
    with pytest.raises(InputError, match=r"decimal="):
        of(content)
    assert of(content, decimal=",").observations[0, 0] == 1234
    assert of(content, decimal=".").observations[0, 0] == 1.234


def test_missing_codes_may_be_numbers_or_words():
    content = "obs,m1,m2\n-99.0,1,2\n3,M,-9999\n4,5,M\n"
    data = of(content, missing=[-99, "-9999", "M"])
    np.testing.assert_array_equal(data.observations[:, 0], [np.nan, 4])
    np.testing.assert_array_equal(data.ensembles[:, :, 0], [[1, 2], [5, np.nan]])
    assert any("Left out 1 case" in note for note in data.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n ,\n", "empty"),
        ("obs,m1,m2\n", "no rows"),
        ("a,b\nx,y\n", "no numbers"),
        (text().replace("5.5", "about 5"), "t_m1 holds “about 5” in row 3"),
        (text().replace("4.5", "#DIV/0!"), "t_obs holds “#DIV/0!” in row 3"),
        (text()[:-11], "cut off"),
        (text().replace("Zürich", "Zürich, CH"), "Row 3 has more cells"),
        (text().replace("Zürich", '"Zürich'), "quotation mark"),
        (text().replace("t_m3", "t_m2"), "More than one column is named t_m2"),
        (text().replace("2.5", "inf"), "infinite"),
    ],
)
def test_a_bad_table_is_refused_by_cause(content, message):
    with pytest.raises(InputError, match=message):
        of(content)
