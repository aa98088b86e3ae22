"""From the warehouse to a snapshot, which `graph` then reads without DuckDB."""
