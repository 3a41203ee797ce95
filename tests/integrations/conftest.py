import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "integrations.md"


@pytest.fixture(scope="session")
def example():
    """The manual's one block of Python that holds some text."""
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)

    def holding(text):
        (block,) = (block for block in blocks if text in block)
        return block

    return holding
