"""Embedding, splitting, indexing and searching text."""
