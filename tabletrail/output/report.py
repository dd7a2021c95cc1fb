from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Exported:
    """What an export wrote."""

    path: Path
    format: str
    rows: dict[str, int] = field(default_factory=dict)
    """How many, by relation."""
    notes: list[str] = field(default_factory=list)
    """Where the format forced a different type or name."""

    def note_text_numbers(self, dataset: str, column: str) -> None:
        self.notes.append(f"{dataset}.{column} is written as text: no number type of this format holds it exactly.")
