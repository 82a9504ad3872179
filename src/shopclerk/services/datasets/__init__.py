"""The analyst's data sets."""
