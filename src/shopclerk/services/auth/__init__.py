"""Who is calling: keys, tokens, staff accounts and guests' codes."""
