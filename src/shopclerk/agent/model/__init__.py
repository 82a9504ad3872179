"""The language model's part in a turn."""
