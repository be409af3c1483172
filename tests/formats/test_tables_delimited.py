import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hawksbill.errors import InputError
from hawksbill.formats.opening import open_source
from hawksbill.formats.tables import limits
from hawksbill.formats.tables.delimited import DelimitedTable
from hawksbill.formats.tables.dialect import Dialect, Layout
from hawksbill.store.staging import Staging

PLAIN = "id,lat,lon,note\n1,2.1931,102.2417,São João forêt\n2,2.1942,102.2428,près de l'île\n"
ROWS = [("1", "2.1931", "102.2417", "São João forêt"), ("2", "2.1942", "102.2428", "près de l'île")]


def table_of(data, **options):
    data = data.encode() if isinstance(data, str) else data
    return DelimitedTable("t.csv", lambda: io.BytesIO(data), **options)


def rows_of(table, columns=None):
    return pl.concat(table.batches(columns)).rows()


def written(table, batches=None):
    stream = io.BytesIO()
    table.write_to(stream, table.batches() if batches is None else batches)
    return stream.getvalue()


@pytest.fixture(params=[7, 1 << 20], ids=["tiny blocks", "one block"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_dialects_are_read_and_written_back(separator, end, codec, blocks):
    data = PLAIN.replace(",", separator).replace("\n", end).encode(codec)
    table = table_of(data)
    assert rows_of(table) == ROWS
    assert written(table) == data


@pytest.mark.parametrize(
    ("codec", "note"),
    [
        ("cp1252", "2°11'35\"N"),
        ("cp1252", "2°11'"),
        ("cp1252", "Müller"),
        ("cp1252", "año"),
        ("cp1252", "5 µm ± 2"),
        ("cp1251", "Гнездо на берегу реки, рядом с большим деревом"),
        ("cp932", "砂浜の北側で産卵を確認しました"),
    ],
)
def test_the_first_byte_beyond_ascii_can_come_late(codec, note):
    data = ("lat;lon;note\n" + "2.5;102.5;plain\n" * 80_000 + f"2.5;102.5;{note}\n").encode(codec)
    assert rows_of(table_of(data))[-1][2] == note


def test_a_second_pass_gives_the_same_rows(blocks):
    table = table_of(PLAIN + "3,2.5,102.5,end\0\n")
    assert rows_of(table) == rows_of(table) == [*ROWS, ("3", "2.5", "102.5", "end\0")]


def test_cells_are_unchanged():
    data = b'a,b,c,d,e,f\n03-14,007,1E5,NA, 1 ,"x,\n""y"""\n'
    assert rows_of(table_of(data)) == [("03-14", "007", "1E5", "NA", " 1 ", 'x,\n"y"')]
    assert written(table_of(data)) == data


@pytest.mark.parametrize(
    "title",
    [
        "Heron Gully\n\n",
        "Heron Gully,,,\n,,,\n",
        "# Heron Gully, 2021, by hand, draft\n",
        "Site,Heron Gully\nCentre,2.1931,102.2417\n",
        "Heron Gully,north side,draft,copy\n",
        'Heron Gully, "the old site\n',
    ],
)
def test_titles_are_not_written_back(title, blocks):
    table = table_of(title + PLAIN)
    assert written(table) == PLAIN.encode()
    assert table.row_number(1) == title.count("\n") + 3


@pytest.mark.parametrize(
    "data",
    [
        "1,2.1931,102.2417\n2,2.1942,102.2428\n",
        "turtle,-20,130\n",
        "a;2,1931;102,2417\nb;2,1942;102,2428\n",
        "Heron Gully\nnest\t2°11'N\t102°14'E\n",
        "north,east,2.1931,102.2417\n",
        "nest,2 11 35 N,102 14 30 E\n",
        "2.1931,102.2417\nnone,none\n",
    ],
)
def test_a_file_without_a_header_is_refused(data):
    with pytest.raises(InputError, match="no header row"):
        table_of(data)


@pytest.mark.parametrize("header", ["lat,lon,2019,2020", "site,1,2,3", "lat,lon,0.5,2020-01-01", "a,,,d"])
def test_numbers_and_blanks_can_be_headers(header):
    assert rows_of(table_of(f"{header}\n1.5,2.5,3,4\n")) == [("1.5", "2.5", "3", "4")]


def test_awkward_headers_are_distinct_and_written_back():
    data = b"lat, lon ,,n,n,n (2),*,^a$\n1,2,3,4,5,6,7,8\n"
    table = table_of(data)
    assert table.columns == ["lat", "lon", "column 3", "n", "n (3)", "n (2)", "(*)", "(^a$)"]
    assert rows_of(table, ["(^a$)", "(*)", "lat"]) == [("8", "7", "1")]
    assert written(table) == data


def test_numbers_are_plain_with_the_decimal_mark():
    table = table_of("sep=;\nlat;lon\n2,1931;102,2417\n")
    batch = pl.DataFrame({"lat": [1e-7, None], "new": [1e21, 0.3]})
    assert written(table, [batch]) == b"sep=;\nlat;new\n0,0000001;1000000000000000000000\n;0,3\n"


def test_row_numbers_are_line_numbers(blocks):
    table = table_of('lat,lon,note\n\n1,2,"a\nb"\n,,\n  \n3,4,c,,\n"","",""\n,,d')
    assert rows_of(table, ["lat"]) == [("1",), ("3",), (None,)]
    assert [table.row_number(index) for index in (2, 0, 1)] == [9, 3, 7]


@pytest.mark.parametrize(
    "row",
    ["3,2.1953", "3,2.1953,4,5,6", "3,2.1953,4,5,6\n4,5,6", '3,"2.1953,4,5', '3,"2.1953,4,5\n4,5,6,"x" y'],
)
@pytest.mark.parametrize("columns", [None, ["id"]])
def test_a_bad_row_is_named_without_its_values(row, columns, blocks):
    with pytest.raises(InputError, match="row 4") as caught:
        rows_of(table_of(f"{PLAIN}{row}\n5,6,7,8\n"), columns)
    assert "1953" not in str(caught.value)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ('5" nail', '5" nail'),
        ('"Big" tree', '"Big" tree'),
        (r'"a \"y\", b"', 'a "y", b'),
        (r'"5\""', '5"'),
        ('"C:\\"', "C:\\"),
    ],
)
def test_quotes_as_people_write_them(cell, value, blocks):
    assert rows_of(table_of(f"note,lat\n{cell},1\n{cell},2\n")) == [(value, "1"), (value, "2")]


def test_stray_quotes_in_a_tab_file_never_merge_rows():
    data = b"note\tlat\tlon\n" + b"a\t1\t2\n" * 50_000 + b'"open\t2.1\t102.2\nshut"\t2.3\t102.4\n'
    assert rows_of(table_of(data))[-2:] == [('"open', "2.1", "102.2"), ('shut"', "2.3", "102.4")]
    assert written(table_of(data)) == data


def test_a_quoted_tab_file():
    assert rows_of(table_of('lat\tlon\tnote\n1\t2\t"a\nb"\n')) == [("1", "2", "a\nb")]


@pytest.mark.parametrize(("header_end", "row_end"), [("\t", "\t"), ("\t", ""), ("", "\t")])
def test_a_trailing_tab(header_end, row_end):
    assert rows_of(table_of(f"LAT\tLON{header_end}\n1\t2{row_end}\n"), ["LAT", "LON"]) == [("1", "2")]


@given(
    st.lists(st.lists(st.text('x^a1 ,"\n\r\\é', max_size=40), min_size=3, max_size=3), max_size=20),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_it_reads_what_the_csv_module_writes(rows, quoting):
    rows = [("x^" + a, b, c) for a, b, c in rows]
    stream = io.StringIO(newline="")
    csv.writer(stream, quoting=quoting).writerows(rows)
    table = table_of(
        stream.getvalue(), layout=Layout(dialect=Dialect(), headers=["a", "b", "c"], skip_lines=0)
    )
    assert pl.concat(table.batches()).fill_null("").rows() == rows


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: ",".join(["a"] * 2001) + "\n", "2,000 columns"),
        (lambda: PLAIN + "1,2,3," + "a" * 1_000_001 + "\n", "row 4: a cell is over"),
        (lambda: PLAIN + '1,2,3,"' + "1,2,3,4\n" * 200_000, "row 4: a cell is over"),
        (lambda: PLAIN + "a" * 17_000_000, "row 4: the row is over"),
    ],
)
def test_limits(data, message):
    with pytest.raises(InputError, match=message):
        rows_of(table_of(data()))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b""),
        ("a.csv", b"\n \n"),
        ("a.csv", bytes(range(256)) * 9),
        ("a.csv.gz", gzip.compress(PLAIN.encode(), mtime=0)[:-12]),
        ("a.doc", b"text"),
        ("a.xlsx", b"text"),
        ("a.parquet", b"text"),
        ("a.jsonl", b"text"),
        ("*.csv", None),
    ],
)
def test_unusable_files(tmp_path, name, data):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError):
        open_source(tmp_path / name)


def test_gzip_follows_the_name_of_the_output(tmp_path):
    (tmp_path / "[a].CSV").write_bytes(PLAIN.encode())
    source = open_source(tmp_path / "[a].CSV")
    source.check_output(tmp_path / "b.csv.gz")
    with pytest.raises(InputError, match="delimited text"):
        source.check_output(tmp_path / "b.xlsx")
    with Staging() as staging:
        source.write({table: table.batches() for table in source.tables}, tmp_path / "b.csv.gz", staging)
    packed = (tmp_path / "b.csv.gz").read_bytes()
    assert gzip.decompress(packed) == PLAIN.encode()
    assert packed[3:8] == bytes(5)  # no name and no time


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("tables/gbif-hawksbill.csv", 5187),
        ("tables/hatteras-turtle-nests.csv", 30),
        ("tables/flanders-butterflies.txt", 5255),
        ("movebank/O_ASSEN-gps-2018.csv.gz", 14893),
        ("places/vancouver-amenities.jsonl.gz", 17718),
    ],
)
def test_real_files(real_data, name, rows):
    assert len(rows_of(open_source(real_data / name).tables[0])) == rows
