"""The shop's rules. Everything a caller asks for is checked here."""
