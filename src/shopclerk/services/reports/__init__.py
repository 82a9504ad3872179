"""The figures on the desk's Overview."""
