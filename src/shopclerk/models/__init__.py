"""Plain typed values and errors."""
