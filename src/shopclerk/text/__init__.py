"""Working with words, in every language."""
