-- One row for each block and log index. No choice depends on the order of the files.
CREATE TEMP MACRO log_place(block, position) AS block * 1048576 + position;

CREATE TEMP TABLE repeated_logs AS
SELECT log_place(block_number, log_index) AS repeated FROM logs_landed GROUP BY 1 HAVING count(*) > 1;

CREATE TEMP VIEW logs_merged AS
FROM logs_landed ANTI JOIN repeated_logs ON log_place(block_number, log_index) = repeated
UNION ALL BY NAME
SELECT unnest(max({
    has_data: data IS NOT NULL, block_timestamp: block_timestamp, transaction_key: transaction_key,
    address: address, topic0: topic0, topic1: topic1, topic2: topic2, topic3: topic3, data: data
}))
FROM logs_landed SEMI JOIN repeated_logs ON log_place(block_number, log_index) = repeated
GROUP BY block_number, log_index;
