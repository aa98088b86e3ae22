"""Tables with BigQuery's schema as the files of AWS's public bucket, with its producer's quirks.

The facts are from analytics/producer/copilot/ethereum-worker/worker.py in
aws-solutions-library-samples/guidance-for-digital-assets-on-aws.
"""

import io

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

DOUBLES = {"value", "difficulty", "total_difficulty"}
UNWRITTEN = {"function_sighashes", "is_erc20", "is_erc721", "receipt_root"}


def aws_files(tables, parts=2):
    """Bytes by path."""
    traces = _traces(tables["traces"])
    rows = tables | {"traces": traces, "contracts": _contracts(tables["contracts"], traces)}
    files = {}
    for name in ("blocks", "transactions", "traces", "logs", "contracts"):
        table = _spelt(name, rows[name])
        time = table["timestamp" if name == "blocks" else "block_timestamp"]
        dates = pc.strftime(time, "%Y-%m-%d")
        table = table.append_column("date", dates).append_column("last_modified", time)
        for date in dates.unique().to_pylist():
            day = table.filter(pc.equal(dates, date))
            size = -(-len(day) // parts)
            for part, start in enumerate(range(0, len(day), size)):
                file = io.BytesIO()
                pq.write_table(
                    day.slice(start, size), file, use_deprecated_int96_timestamps=True, store_schema=False
                )
                files[f"{name}/date={date}/part-{part:05}-c000.snappy.parquet"] = file.getvalue()
    return files


def _traces(table):
    """A trace fails with its own error, or with that of the block's last trace of the same address."""
    rows = table.select(["block_number", "trace_address", "error"]).to_pylist()
    last = {(row["block_number"], row["trace_address"]): row["error"] for row in rows}
    status = [
        int(
            not row["error"]
            and not (row["trace_address"] and last[row["block_number"], row["trace_address"]])
        )
        for row in rows
    ]
    return table.drop_columns("status").append_column("status", pa.array(status, pa.int64()))


def _contracts(known, traces):
    """A contract for each creation whose status is 1, rightly or not."""
    made = traces.filter(
        (pc.field("trace_type") == "create") & (pc.field("status") == 1) & pc.field("to_address").is_valid()
    )
    code = known["bytecode"].take(pc.index_in(made["to_address"], known["address"]))
    placed = made.select(["block_timestamp", "block_number", "block_hash"])
    return placed.append_column("address", made["to_address"]).append_column("bytecode", code.fill_null("0x"))


def _spelt(name, table):
    """pandas turns a missing text into `None`, or into `nan` where the row never had the key."""
    columns = {}
    for field in (field for field in table.schema if field.name not in UNWRITTEN):
        column = table[field.name]
        if field.name in DOUBLES or (name == "traces" and field.name in ("gas", "gas_used")):
            column = column.cast(pa.float64(), safe=False)
        elif field.name == "receipt_contract_address" or (name, field.name) == ("traces", "to_address"):
            column = column.fill_null("")
        elif field.type == pa.string() and name in ("traces", "transactions"):
            column = column.fill_null("nan" if field.name == "from_address" else "None")
        columns[field.name] = column
    return pa.table(columns)
