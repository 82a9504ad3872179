"""Reading orders from CSV files and workbooks."""
