"""Exporting and erasing what is held about one customer."""
