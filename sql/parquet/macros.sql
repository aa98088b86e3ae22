-- What ethgraph/sources/parquet/columns.py uses besides the readers of sql/landing.
CREATE TEMP MACRO refuse(file, number, name, text, expected) AS
    error(
        file || ', row ' || (number + 1) || ', column ' || name || ': '
        || coalesce('''' || (text::VARCHAR)[:80] || '''', 'an empty cell') || ' is not ' || expected
    );

CREATE TEMP MACRO hex_of(bytes) AS '0x' || lower(hex(bytes));
CREATE TEMP MACRO has_word(data) AS data = '0x' OR regexp_matches(data, '^0x[0-9a-f]{64}');
