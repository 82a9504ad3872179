"""Data sets, each a read-only DuckDB file with one table, and the ways to question them."""
