import json
from itertools import count

import pytest

from biisca.tables.options import ReadOptions
from biisca.tables.reading import open_table


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Writes text, bytes or JSON to a new file of that name. A list goes to a `.jsonl` file a member a line."""
    root, numbers = tmp_path_factory.mktemp("tables"), count()

    def write(name, content=None):
        path = root / str(next(numbers)) / name
        path.parent.mkdir()
        if isinstance(content, list) and name.endswith(".jsonl"):
            content = "".join(f"{json.dumps(member)}\n" for member in content)
        elif isinstance(content, list | dict):
            content = json.dumps(content, indent=1)
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def records():
    def read(paths, **options):
        with open_table(paths, ReadOptions(**options)) as table:
            return list(table.records())

    return read


@pytest.fixture(scope="session")
def pairs(records):
    return lambda paths, **options: [(record.reply, record.context) for record in records(paths, **options)]


@pytest.fixture(scope="session")
def rows(records):
    return lambda paths, **options: [record.row for record in records(paths, **options)]
