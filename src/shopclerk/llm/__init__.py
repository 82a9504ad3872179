"""The model provider and its quirks."""
