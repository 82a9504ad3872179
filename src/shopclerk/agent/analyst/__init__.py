"""The analyst, which answers the staff's questions about support data."""
