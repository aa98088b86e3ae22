"""What is loaded, stale or damaged in a home."""
