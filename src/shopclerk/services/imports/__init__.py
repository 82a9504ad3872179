"""Reading the shop's files, and merging its records into what is stored."""
