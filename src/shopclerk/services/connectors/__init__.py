"""The shop platforms, a module for each."""
