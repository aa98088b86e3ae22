import gzip
import json
import os
import zipfile

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ethgraph.errors import EthgraphError
from ethgraph.tabular import UnknownColumnsError, expand, open_tables, text, workbook

NAMES = ["the_key", "note", "absent"]
ROWS = [("1", "a, b", None), ("2", None, None)]


@pytest.fixture(scope="module")
def db():
    return duckdb.connect()


def opened(path):
    return open_tables(path, lambda keys: "thekey" in keys)


def saved(tmp_path, content, name="it's [a] *.data"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(db, path):
    return [row for table in opened(path) for row in table.numbered(db, NAMES, path.parent).fetchall()]


FORMS = {
    "plain": 'the_key,note\n1,"a, b"\n2,\n',
    "byte-order mark and CRLF": '\ufeffthe_key,note\r\n1,"a, b"\r\n2,\r\n',
    "CR": 'the_key,note\r1,"a, b"\r2,\r',
    "mixed line ends": 'the_key,note\r\n1,"a, b"\n2,\r\n',
    "semicolons under a title": "My export, 2024\n\nThe Key ;NOTE\n1;a, b\n;\n2;\n",
    "tabs": "note\ttheKey\na, b\t1\n\t2\n",
    "quoted semicolons": '"the_key";"note"\n"1";"a, b"\n"2";""\n',
    "ragged": 'the_key,note\n1,"a, b",,""\n  \n2\n',
    "spaces after commas": 'the_key, note\n1, "a, b"\n2, \n',
    "joined shards": 'the_key,note\n1,"a, b"\nthe_key,note\n2,\n',
    "no final line end": 'the_key,note\n1,"a, b"\n2,',
    "JSON Lines": '{"the_key": 1, "note": "a, b"}\n\n{"the_key": "2"}\n',
    "JSON Lines with a byte-order mark": '\ufeff{"the_key": 1, "note": "a, b"}\r\n{"the_key": "2"}\r\n',
    "JSON array": '[\n {"the_key": 1, "note": "a, b"},\n {"the_key": 2, "note": null}\n]',
    "Python's NaN": '[{"the_key": 1, "note": "a, b"}, {"the_key": 2, "note": NaN}]',
    "a batch of replies": '[{"id":1,"result":{"the_key":1,"note":"a, b"}},{"id":2,"result":{"the_key":2}}]',
    "two API replies": '{"status":"1","result":[{"the_key":1,"note":"a, b"}]}\n{"result":[{"the_key":2}]}\n',
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_way_of_saving_a_table_gives_its_rows(db, tmp_path, form, pack):
    saved(tmp_path, "the_key,note\n9,what the name would match as a pattern\n", "it's a x.data")
    path = saved(tmp_path, pack(FORMS[form].encode()))
    assert [row[1:] for row in read(db, path)] == ROWS


@pytest.mark.parametrize(
    "form", ["plain", "byte-order mark and CRLF", "semicolons under a title", "JSON Lines"]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_duckdb_reads_a_regular_file_by_itself(db, tmp_path, form, pack):
    (table,) = opened(saved(tmp_path, pack(FORMS[form].encode())))
    assert table.direct(db, NAMES).fetchall() == ROWS


def test_rows_are_numbered_as_an_editor_shows_them(db, tmp_path):
    path = saved(tmp_path, "Title\n\nthe_key,note\n1,x\n\n2,y\n")
    assert [row[0] for row in read(db, path)] == [4, 6]
    assert str(opened(path)[0].fault(6, "NOTE", "wrong")) == f"{path}, row 6, column note: wrong"


def test_json_numbers_keep_all_their_digits(db, tmp_path):
    path = saved(tmp_path, '{"the_key": 123456789012345678901234567}\n')
    assert read(db, path)[0][1] == "123456789012345678901234567"
    assert opened(path)[0].direct(db, ["the_key"]).fetchall() == [("123456789012345678901234567",)]


def test_a_json_array_is_read_across_buffers(db, tmp_path):
    path = saved(tmp_path, json.dumps([{"the_key": key, "note": "é" * 300} for key in range(3000)], indent=1))
    assert [row[1] for row in read(db, path)] == [str(key) for key in range(3000)]


def test_parquet_keeps_its_types(db, tmp_path):
    path = tmp_path / "[1].bin"
    pq.write_table(pa.table({"The Key": [7, 8], "note": [b"a", None]}), path)
    assert read(db, path) == [(1, 7, b"a", None), (2, 8, None, None)]


def test_a_workbook_gives_each_sheet_that_has_the_header(db, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes, not data"])
    for key in (1, 46999938495544041000):
        sheet = book.create_sheet()
        for row in ([], [None, "The Key", "Note"], [None, key, " x "]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read(db, tmp_path / "book.xlsx") == [(3, "1", "x", None), (3, "4.69999384955440E+19", "x", None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("<!DOCTYPE html><title>403</title>", "HTML"),
        ('{"status":"0","message":"NOTOK","result":"Invalid API Key"}', "error reply.*Invalid API Key"),
        ('{"status":"0","message":"Query Timeout occured","result":[]}', "error reply.*Timeout"),
        ("the_key,note,more\n1,a,b\n2,a", "row 3: the file is truncated"),
        ('the_key,note\n1,"a\n2,b\n', "row 2: a quote is never closed"),
        ('the_key,note\n1,"a\n2,b\n3,the "c"\n4,d\n', "row 2: a quote is never closed"),
        ('the_key,note\n0xaaaaaaaa,"a\n0xbbbbbbbb,12"\n', "row 2: a quote is never closed"),
        ('{"jsonrpc":"2.0","id":1,"result":null}', "error reply .no result"),
        ("the_key,note\n1,a,b\n", "row 2: 3 fields under a header of 2"),
        ("the_key,note,Note\n1,a,b\n", "two columns named note"),
        ('{"the_key": 1}\n{"the_k', "line 2: the JSON is truncated"),
        ('[{"the_key": 1},\n', "truncated"),
        ('{"the_key": 1}\n{"the_key" 2}\n{"the_key": 3, "note": "long"}\n', "line 2: not valid JSON"),
        ('{"a":' * 100_000, "nested too deeply"),
        (gzip.compress(b"the_key\n" + b"1\n" * 99)[:-9], "truncated or damaged gzip"),
        (b"PAR1 and no more", "truncated or damaged Parquet"),
        (b"PK\x03\x04 and no more", "truncated or damaged workbook"),
        ("the_key\né\n".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_file_is_refused_with_the_cause(db, tmp_path, content, cause):
    with pytest.raises(EthgraphError, match=cause):
        read(db, saved(tmp_path, content))


@pytest.mark.parametrize(
    "content",
    [
        b"the_key,note,more\n1,a,b\n2,a",
        b'the_key,note\n1,"a',
        b'the_key,note\n1,"a\n2,b\n',
        b"the_key,note\n1,a,b\n",
        b'the_key,unread\n0xaaaaaaaa,"a\n0xbbbbbbbb,12"\n',
        b'{"the_key": 1}\n' * 3000 + b'{"the_k',
        gzip.compress(b"the_key\n" + b"1\n" * 99_999)[:-9],
    ],
    ids=range(7),
)
def test_duckdb_never_reads_a_damaged_file_as_whole(db, tmp_path, content):
    (table,) = opened(saved(tmp_path, content))
    with pytest.raises((duckdb.InvalidInputException, EthgraphError)):
        table.direct(db, NAMES).fetchall()


def test_an_api_reply_with_no_records_is_no_table(tmp_path):
    assert opened(saved(tmp_path, '{"status":"0","message":"No transactions found","result":[]}')) == []


def test_unknown_columns_are_named(tmp_path):
    with pytest.raises(UnknownColumnsError) as caught:
        opened(saved(tmp_path, "Title\nname;age\nAda;36\n"))
    assert caught.value.columns == ("name", "age")


def test_a_line_past_the_limit_is_refused(tmp_path):
    with pytest.raises(EthgraphError, match="row 1: longer than the limit"):
        opened(saved(tmp_path, gzip.compress(b"x" * (text.MAX_LINE + 1), 1)))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 2**20)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 2**21)
    with pytest.raises(EthgraphError, match="limit of 1 MiB"):
        opened(tmp_path / "big.xlsx")


def test_a_folder_gives_its_tables_once_and_lists_the_strays(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day/loop").symlink_to(tmp_path)
    for name in ("README.md", "_SUCCESS", "a.CSV", "day/b.json.gz", "day/000000000001"):
        (tmp_path / name).touch()
    files, strays = expand([tmp_path, tmp_path / "a.CSV"])
    assert [file.name for file in files] == ["a.CSV", "000000000001", "b.json.gz"]
    assert [file.name for file in strays] == ["README.md", "_SUCCESS"]
    with pytest.raises(EthgraphError, match="does not exist"):
        expand([tmp_path / "missing"])


def test_a_cell_may_span_lines(db, tmp_path):
    path = saved(tmp_path, 'the_key,note\n1,"a, ""b"",\nsee 0xaaaaaaaa, c"\n2,d\n')
    assert [row[2] for row in read(db, path)] == ['a, "b",\nsee 0xaaaaaaaa, c', "d"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("after", ["", "\n", "\n3,c\n"])
def test_a_row_past_the_limit_is_refused_wherever_it_stands(db, tmp_path, monkeypatch, pack, after):
    monkeypatch.setattr("ethgraph.tabular.table.SMALL_BYTES", 0)
    for module in ("text", "delimited"):
        monkeypatch.setattr(f"ethgraph.tabular.{module}.MAX_LINE", 2**16)
    rows = "the_key,note\n" + "1,a\n" * 99 + "2," + "x" * 2**18 + after
    (table,) = opened(saved(tmp_path, pack(rows.encode())))
    with pytest.raises(EthgraphError, match="row 101: longer than the limit"):
        table.scan(db, NAMES, tmp_path, lambda rows: rows.fetchall())


def test_only_a_parse_error_has_a_file_read_again(db, tmp_path, monkeypatch):
    monkeypatch.setattr("ethgraph.tabular.table.SMALL_BYTES", 0)
    (table,) = opened(saved(tmp_path, FORMS["ragged"]))
    assert table.scan(db, ["the_key"], tmp_path, lambda rows: rows.fetchall()) == [(2, "1"), (4, "2")]
    tries = []

    def exhaust(rows):
        tries.append(rows)
        raise duckdb.OutOfMemoryException

    with pytest.raises(duckdb.OutOfMemoryException):
        table.scan(db, NAMES, tmp_path, exhaust)
    assert len(tries) == 1


def test_the_fields_of_an_object_are_columns(db, tmp_path):
    records = [{"the_key": 1, "action": {"gasUsed": 7}}, {"the_key": 2, "action": None}]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "nested.parquet")
    for path in (saved(tmp_path, "\n".join(map(json.dumps, records))), tmp_path / "nested.parquet"):
        (table,) = opened(path)
        names = ["the_key", "action_gas_used"]
        for rows in (table.direct(db, names), table.numbered(db, names, tmp_path)):
            assert rows.project("action_gas_used::INTEGER").fetchall() == [(7,), (None,)]
        assert table.in_memory(names, 2)["action_gas_used"].cast(pa.int64()).to_pylist() == [7, None]
        assert table.in_memory(names, 1) is None


def test_a_name_that_is_not_utf_8_gets_one_line(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.csv")).touch()
    with pytest.raises(EthgraphError, match=r"caf\\xe9.csv is not UTF-8; rename it"):
        expand([tmp_path])
