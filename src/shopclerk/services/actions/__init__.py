"""Changes to orders: planned by the rules, previewed, confirmed once, and recorded."""
