"""Writing measured tables into the manual."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose first column is text and whose others are figures."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def write_table(page: str, name: str, table: str) -> None:
    """Print a table, and put it between `<!-- NAME -->` and `<!-- /NAME -->` in a page of the manual."""
    print(f"\n{table}", flush=True)
    path = DOCS / page
    slot = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    text, count = slot.subn(lambda found: f"{found[1]}{table}\n{found[2]}", path.read_text(encoding="utf-8"))
    if count != 1:
        raise SystemExit(f"{path} has no place for the table {name!r}.")
    path.write_text(text, encoding="utf-8")
