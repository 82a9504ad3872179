import pytest

from shopclerk.rag.loaders import read_document
from shopclerk.rag.splitting import split


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        file = tmp_path / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(each.title, each.text) for each in split(name, read_document(file))]

    return read
