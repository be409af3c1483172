import datetime as dt
import json
import zipfile
from decimal import Decimal

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text
from hawksbill.formats.opening import open_source
from hawksbill.store.staging import Staging


def copy(path, change=lambda batch: batch, *, name="out"):
    source, output = open_source(path), path.with_stem(name)
    with Staging() as staging:
        source.write({table: map(change, table.batches()) for table in source.tables}, output, staging)
    return output


def blank_first(batch):
    return batch.select(pl.when(pl.int_range(pl.len()) > 0).then(pl.all()))


def test_json_values_keep_their_types(tmp_path):
    lines = [
        '{"lat":2.0,"id":1,"mix":"1","big":123456789012345678901234,"ok":true,"s":"null"}',
        '{"lat":2.5,"id":null,"mix":1,"big":1,"ok":false,"s":"a\\n\\"é"}',
        '{"lat":3,"id":3,"mix":{"a":[1,null]},"big":2,"ok":true,"s":"","":"late"}',
    ]
    path = tmp_path / "a.jsonl"
    path.write_text("\n\n".join(lines), encoding="utf-8")
    table = open_source(path).tables[0]
    assert as_text(next(table.batches())["mix"]).to_list() == ["1", "1", '{"a":[1,null]}']
    assert [table.row_number(index) for index in range(3)] == [1, 3, 5]
    assert copy(path).read_text(encoding="utf-8").splitlines() == lines
    blanked = copy(path, blank_first, name="blanked").read_text(encoding="utf-8").splitlines()
    assert set(json.loads(blanked[0]).values()) == {None}


@pytest.mark.parametrize(
    "line",
    [
        '{"lat":2.1953',
        "[2.1953]",
        '{"a":"\\ud800"}',
        *('{"a":' + "[" * n + "]" * n + "}" for n in (64, 5000)),
    ],
    ids=range(5),
)
def test_a_bad_json_line_is_named(tmp_path, line):
    (tmp_path / "a.jsonl").write_text('{"lat":1}\n' + line, encoding="utf-8")
    with pytest.raises(InputError, match="row 2") as caught:
        open_source(tmp_path / "a.jsonl")
    assert "1953" not in str(caught.value)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("rows", [0, 2])
def test_parquet_keeps_types_and_no_metadata(tmp_path, rows):
    table = pa.table(
        {
            "lat": pa.array([1.5, 2.5], pa.float32()),
            "a.b": ["x", "y"],
            "when": pa.array([0, 1], pa.timestamp("ms", "Asia/Kuala_Lumpur")),
            "mass": [Decimal("1.10"), None],
            "nothing": [None, None],
            "site": pa.array(["Heron Gully", "open"]).dictionary_encode(),
        }
    ).slice(0, rows)
    schema = table.schema.set(0, table.field(0).with_metadata({"at": "Heron Gully"}))
    pq.write_table(table.cast(schema.with_metadata({"bbox": "Heron Gully"})), tmp_path / "a.parquet")
    result = pq.read_table(copy(tmp_path / "a.parquet"))
    assert result.schema.equals(table.schema, check_metadata=True)
    assert result.to_pylist() == table.to_pylist()
    blanked = pq.read_table(copy(tmp_path / "a.parquet", blank_first, name="blanked"))
    assert "Heron" not in str(blanked)


def test_parquet_with_nested_and_extension_types(tmp_path):
    table = pa.table(
        {
            "list": [[1], []],
            "struct": [{"a": 1}, None],
            "uuid": pa.array([b"a" * 16, None], pa.uuid()),
            "__index_level_0__": [7, 3],
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    result = pq.read_table(copy(tmp_path / "a.parquet")).to_pydict()
    assert result == {"list": [[1], []], "struct": [{"a": 1}, None], "uuid": [b"a" * 16, None]}


CELLS = [
    ["lat", "lon", "mixed", "day", "time", "text"],
    [2.123456789012345, 102.5, "007", dt.datetime(2020, 1, 2), dt.time(3, 4), "=1+1"],
    [2.2, 102, 1234567890123, dt.datetime(1950, 1, 2), dt.time(0, 0), "https://example.org"],
    [2.3, 102, True, None, None, "NA"],
    [2.4, 102, dt.datetime(2020, 1, 2, 3, 4, 5), None, None, "2020-01-02"],
]


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy h:mm"}) as book:
        sheet = book.add_worksheet("Heron Gully")
        sheet.write(1, 1, "Nests at Heron Gully")
        sheet.write_comment(3, 1, "Heron Gully")
        for row, cells in enumerate(CELLS):
            for at, cell in enumerate(cells):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(3 + 2 * row, 1 + at, cell)
        hidden = book.add_worksheet()
        hidden.write(0, 0, "Heron Gully")
        hidden.hide()
        book.add_worksheet()
    return tmp_path / "a.xlsx"


def test_a_workbook_is_read(workbook):
    source = open_source(workbook)
    (table,) = source.tables
    frame = next(table.batches())
    assert frame.drop("mixed").dtypes == [pl.Float64, pl.Float64, pl.Date, pl.Time, pl.String]
    assert as_text(frame["mixed"]).to_list() == ["007", "1234567890123", "true", "2020-01-02 03:04:05"]
    assert table.row_number(1) == 8
    assert source.left_out == ["the rows above the header of sheet 1", "sheet 2, which is hidden"]


def test_a_workbook_is_written_afresh(workbook):
    output = copy(workbook)
    sheet = openpyxl.load_workbook(output).active
    assert [list(row) for row in sheet.values] == CELLS
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["F"]} == {("s", None)}
    with zipfile.ZipFile(output) as archive:
        assert not any(b"Heron" in archive.read(name) for name in archive.namelist())
    assert copy(workbook, name="again").read_bytes() == output.read_bytes()


def test_a_workbook_takes_new_and_blanked_cells(workbook):
    markup = "<r><t>a & b</t></r>"
    output = copy(workbook, lambda batch: blank_first(batch).with_columns(lat=0.1 + 0.2, text=pl.lit(markup)))
    assert list(openpyxl.load_workbook(output).active.values)[1] == (0.1 + 0.2, *[None] * 4, markup)
