"""Masking card numbers and passwords before anything is stored."""
