"""The schema, its migrations, and connections to SQLite and PostgreSQL."""
