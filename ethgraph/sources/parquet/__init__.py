"""Parquet that is read where it lies: `stage` serves `source.location` and the aws source alike."""
