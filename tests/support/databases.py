"""Where the tests' databases live: in SQLite files, or under `pytest --postgres` on a server.

Tests name a database by its file either way. On PostgreSQL each such file stands for a database of
its own, so a second start in the same home finds the same rows.
"""

import secrets
import shutil
from contextlib import closing, contextmanager

import psycopg

from shopclerk.db.database import Database
from shopclerk.db.tables import metadata
from shopclerk.wiring import DATABASE_FILE

MIGRATED = "migrated"


class SqliteFiles:
    def __init__(self):
        self._migrated = None

    def create_tables(self, file):
        """Copying is quicker than migrating. A database that is there already is left alone."""
        if file.exists():
            return
        if self._migrated:
            file.write_bytes(self._migrated)
            return
        with closing(Database(file)) as database:
            database.migrate()
        self._migrated = file.read_bytes()

    def url(self, file):
        return f"sqlite:///{file}"

    def open(self, file):
        return Database(file)

    def copy_home(self, source, target):
        return shutil.copytree(source, target)

    def environment(self, home):
        """What another process needs to find this home's database."""
        return {}

    def stored_in(self, home):
        """Every byte of a home's database, with its free pages and its log."""
        log = home.glob(f"{DATABASE_FILE}-wal")
        return b"".join(file.read_bytes() for file in (home / DATABASE_FILE, *log))

    @contextmanager
    def for_one_test(self, *, homes_on_sqlite):
        yield


class PostgresDatabases:
    def __init__(self, server_url, tests_folder):
        self._server = server_url.rpartition("/")[0]
        self._tests_folder = tests_folder
        self._names = {}
        self._originals = {}
        self._opened = []
        self._homes_on_sqlite = False
        with closing(Database(self.url(MIGRATED, like="template1"))) as database:
            database.migrate()

    def url(self, file, like=None):
        """A new database has its tables already, since copying is quicker than migrating."""
        if file not in self._names:
            name = f"test_{secrets.token_hex(6)}"
            like = like or self._originals.get(file) or self._names[MIGRATED]
            self._run(f"CREATE DATABASE {name} TEMPLATE {like} STRATEGY file_copy")
            self._names[file] = name
        return f"{self._server}/{self._names[file]}"

    def create_tables(self, file):
        """Nothing to do, since `url` gives a database that has them."""

    def open(self, file):
        return self._keep(Database(self.url(file)))

    def open_for_home(self, url_or_file, **options):
        """Stands in for the `Database` that a start opens.

        `shopclerk eval` copies any shop to SQLite, in a folder of its own. That is left as it is.
        """
        is_ours = not isinstance(url_or_file, str) and self._tests_folder in url_or_file.parents
        if is_ours and not self._homes_on_sqlite:
            url_or_file = self.url(url_or_file)
        return self._keep(Database(url_or_file, **options))

    def copy_home(self, source, target):
        """The database is copied when it is first opened, which many tests never do."""
        self._drop(target / DATABASE_FILE)
        self._originals[target / DATABASE_FILE] = self._names[source / DATABASE_FILE]
        return shutil.copytree(source, target)

    def environment(self, home):
        return {"SHOPCLERK_DATABASE_URL": self.url(home / DATABASE_FILE)}

    def stored_in(self, home):
        """Every row. What a deleted one leaves in the server's files is not ours to erase."""
        with self.open(home / DATABASE_FILE).read() as connection:
            rows = [connection.execute(table.select()).all() for table in metadata.sorted_tables]
        return repr([tuple(row) for table in rows for row in table]).encode()

    @contextmanager
    def for_one_test(self, *, homes_on_sqlite):
        """Closes and drops what the test made. What a module's fixture made before it stays."""
        earlier, self._opened, self._homes_on_sqlite = set(self._names), [], homes_on_sqlite
        yield
        self._homes_on_sqlite = False
        for database in self._opened:
            database.close()
        for file in set(self._names) - earlier:
            self._drop(file)

    def _keep(self, database):
        self._opened.append(database)
        return database

    def _drop(self, file):
        if name := self._names.pop(file, None):
            self._run(f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, statement):
        url = f"{self._server.replace('+psycopg', '')}/postgres"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(statement)
