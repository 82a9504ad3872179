"""Reading files as people save them, within limits."""
