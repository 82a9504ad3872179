from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from shopclerk.db.database import Database
from shopclerk.db.tables import metadata
from shopclerk.models.errors import BadSetting


def test_migrations_give_the_schema_that_the_code_uses(database_url, tmp_path):
    with closing(Database(database_url or tmp_path / "new.db")) as database:
        database.migrate()
        database.migrate()

        with database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_database_from_a_newer_version_is_refused(database):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(BadSetting, match="newer version"):
        database.migrate()
