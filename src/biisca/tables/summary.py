"""What a scoring run did."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Summary:
    """Counts of rows. All but `read` and `skipped` are of the rows that the filter kept."""

    read: int = 0
    written: int = 0
    scored: int = 0  # with a verdict
    flagged: int = 0
    with_context: int = 0  # given in a column, or found: a parent counts even if its text was deleted
    statuses: Counter[str] = field(default_factory=Counter)
    skipped: int = 0  # malformed lines
    resumed: int = 0  # scored by an earlier run

    def __str__(self) -> str:
        share = f" ({self.flagged / self.scored:.1%})" if self.scored else ""
        kept = f", kept {self.written:,}" if self.written != self.read else ""
        lines = [
            f"Read {self.read:,} row{'s' * (self.read != 1)}{kept}, scored {self.scored:,}, "
            f"flagged {self.flagged:,}{share}; {self.with_context:,} had a context."
        ]
        if self.statuses:
            lines.append(f"Statuses: {', '.join(f'{name} {count:,}' for name, count in self.statuses.most_common())}.")
        if self.skipped:
            lines.append(f"Skipped {self.skipped:,} malformed line{'s' * (self.skipped != 1)}.")
        if self.resumed:
            lines.append(f"Resumed: {self.resumed:,} rows kept their scores from an earlier run.")
        return "\n".join(lines)
