"""Rerun notebooks and store their text outputs: ``python -m book._tools.refresh [FILE...]``."""

import base64
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from book._tools import madison

BOOK = Path(__file__).parents[1]


def notebooks() -> list[Path]:
    """Every notebook of the book."""
    return sorted(BOOK.glob("[!_.]*/*.ipynb")) + sorted(BOOK.glob("*.ipynb"))


def is_frozen(notebook: Any) -> bool:
    """Whether the build shows this notebook's stored outputs, instead of running it."""
    return bool(notebook.metadata.get("mystnb", {}).get("execution_mode") == "off")


def read(path: Path) -> Any:
    return nbformat.read(path, 4)  # type: ignore[no-untyped-call]


def runnable() -> list[Path]:
    """The notebooks whose data are at hand."""
    return [path for path in notebooks() if madison.folder() or not is_frozen(read(path))]


def refresh(path: Path) -> None:
    """Execute one notebook. Timings are left out, and images unless it is frozen."""
    notebook = read(path)
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
    client.execute(cwd=path.parent)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in [] if is_frozen(notebook) else notebook.cells:
        for output in cell.get("outputs", []):
            image = output.get("data", {}).pop("image/png", None)
            if image and "save_as" in cell.metadata:  # The README's figure.
                (path.parent / cell.metadata.save_as).write_bytes(base64.b64decode(image))
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or runnable():
        print(path)
        refresh(path)
