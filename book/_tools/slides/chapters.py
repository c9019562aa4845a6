"""Look up what the chapters computed. Nothing is executed a second time."""

import base64
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from book._tools import prose, refresh

#: An {eval} that only formats one expression.
FORMATTED = re.compile(r"""f(["'])\{([^{}]+?)(:[^{}:\]]*)?\}\1""")


class Chapters:
    """The notebooks under `folder`. Whatever is missing or ambiguous is a LookupError."""

    def __init__(self, folder: Path) -> None:
        paths = refresh.notebooks(folder)
        self.cells: dict[str, list[Any]] = {p.stem: refresh.read(p).cells for p in paths}

    def figure(self, name: str) -> tuple[bytes, str]:
        """The PNG and the alt text of the figure with this label."""
        found = [
            (base64.b64decode(output.data["image/png"]), cell.metadata.mystnb.image.alt)
            for cell, output in self._outputs()
            if cell.metadata.get("mystnb", {}).get("figure", {}).get("name") == name
            and "image/png" in output.get("data", {})
        ]
        return _one(found, f"figure {name}")

    def explorer(self, name: str) -> str:
        """The HTML of an explorer."""
        found = [
            str(output.data["text/html"])
            for _, output in self._outputs()
            if output.get("metadata", {}).get("explorer") == name
        ]
        return _one(found, f"explorer {name}")

    def value(self, chapter: str, expression: str) -> str:
        """What the chapter's prose shows for {eval}`f"{expression:…}"`, in any paragraph."""
        values: dict[str, list[str]] = {}
        cells = self._chapter(chapter)
        for text, cell in pairwise(cells):
            if prose.is_generated(cell):
                printed = _text(cell).splitlines()
                for source, line in zip(
                    prose.EXPRESSION.findall(text.source), printed, strict=True
                ):
                    match = FORMATTED.fullmatch(source)
                    values.setdefault(match[2] if match else source, []).append(line)
        return _one(values.get(expression, []), f"value {expression} in {chapter}", values)

    def cell(self, chapter: str, last_line: str) -> tuple[str, str]:
        """The code and the printed output of the chapter's cell that ends on this line."""
        ends: dict[str, list[tuple[str, str]]] = {}
        for cell in self._chapter(chapter):
            if cell.get("outputs") and not prose.is_generated(cell):
                end = cell.source.splitlines()[-1]
                ends.setdefault(end, []).append((cell.source, _text(cell)))
        return _one(ends.get(last_line, []), f"cell {last_line} in {chapter}", ends)

    def field(self, chapter: str, result: str, name: str) -> str:
        """One line, such as "95% interval", of a result that the chapter prints."""
        report = re.sub(
            r"\n {3,}", " ", self.cell(chapter, result)[1]
        )  # Joins broken lines.
        lines = dict(re.findall(r"(?m)^  (\S.*?)  +(.+)$", report))
        found = [str(lines[name])] if name in lines else []
        return _one(found, f"line {name} of {result} in {chapter}", lines)

    def _chapter(self, name: str) -> list[Any]:
        found = [name] if name in self.cells else []
        return self.cells[_one(found, f"chapter {name}", self.cells)]

    def _outputs(self) -> list[tuple[Any, Any]]:
        return [
            (cell, output)
            for cells in self.cells.values()
            for cell in cells
            for output in cell.get("outputs", [])
        ]


def _text(cell: Any) -> str:
    return "".join(o.get("text") or o.data.get("text/plain", "") for o in cell.outputs)


def _one[T](found: list[T], what: str, others: Iterable[str] = ()) -> T:
    if not found:
        offer = " There is: " + "; ".join(others) if others else ""
        raise LookupError(f"The book has no {what}.{offer}")
    if len(set(found)) > 1:
        raise LookupError(f"The book has more than one {what}, and they differ.")
    return found[0]
