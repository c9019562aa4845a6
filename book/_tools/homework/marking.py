"""Marks typed answers against the key. No student's code is run."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

MOST_BYTES = 50 * 10**6
COLUMNS = ["assignment", "name", "id", "mark", "out_of", "status", "feedback", "file"]

#: With this many wrong answers that are right for one other student, chance is no excuse.
COPIED = 3

#: An answer with a wider tolerance fits somebody by chance too often to count.
SHARP = 0.02

CODE = r"\d-[0-9a-f]{10}"
PAPER = re.compile(rf"""(?mi)^[ \t]*paper[ \t]*=[ \t]*["']({CODE})["']""")
ANSWER = re.compile(r"(?mi)^[ \t]*answer_(\d\d?)[ \t]*=([^#\n]*)")
NUMBER = re.compile(
    r"""(?:np\.float64\(|["'])?([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?) ?(%?)[)"';]?"""
)


def mark_folder(key: Any, folder: Path) -> list[dict[str, Any]]:
    """A row for each file, and for each student who lacks an assignment that others handed in."""
    papers, rows = key["papers"], []
    for path in _files(folder):
        row: dict[str, Any] = {"file": path.relative_to(folder).as_posix()}
        by_name = next(
            (c for c in re.findall(CODE, row["file"].lower()) if c in papers), None
        )
        try:
            inside, typed = _read(path)
            if not (code := inside if inside in papers else by_name):
                raise ValueError("neither its name nor its line `paper = …` is in this key")
        except ValueError as error:
            rows.append(
                row | {"code": by_name, "status": ["unreadable"], "feedback": str(error)}
            )
            continue
        row |= _mark(papers[code], typed) | {
            "code": code,
            "status": _copied(papers, code, typed),
        }
        if by_name is None:
            row["status"].append("renamed")
        elif by_name != code:
            row["status"].append(
                f"handed in under the file name of {papers[by_name]['name']}"
            )
        rows.append(row)

    seen = Counter(row["code"] for row in rows if row["code"])
    due = {papers[code]["assignment"] for code in seen}
    for code, paper in papers.items():
        if code not in seen and (paper["assignment"] in due or not due):
            rows.append({"code": code, "status": ["missing"]})
    for row in rows:
        if seen[code := row.pop("code")] > 1:
            row["status"].append(f"one of {seen[code]} files for this student")
        row["status"] = "; ".join(row["status"]) or "marked"
        row |= {name: papers[code][name] if code else "" for name in COLUMNS[:3]}
    return sorted(rows, key=lambda row: (row["assignment"] or 99, row["name"].casefold()))


def _files(folder: Path) -> Iterator[Path]:
    """All but what editors and archivers leave behind."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__MACOSX")) for part in parts):
            yield path


def _read(path: Path) -> tuple[str | None, dict[int, str]]:
    """The code of a notebook's paper, and the last thing typed for each answer."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise OSError(f"it is larger than {MOST_BYTES // 10**6} MB")
        cells = json.loads(path.read_bytes())["cells"]
        text = "\n".join("".join(cell["source"]) for cell in cells)
    except OSError as error:
        raise ValueError(f"the file cannot be read: {error.strerror or error}") from None
    except ValueError, KeyError, TypeError, RecursionError:
        raise ValueError("the file is damaged, or is not a notebook (.ipynb)") from None
    typed: dict[int, str] = {}
    for number, value in ANSWER.findall(text):
        # An answer that was typed beside the working outranks the last cell's None.
        if (value := value.strip()) not in ("", "None"):
            typed[int(number)] = value
    found = PAPER.search(text)
    return found[1].lower() if found else None, typed


def _number(typed: str) -> float:
    """The number that was typed, or NaN."""
    found = NUMBER.fullmatch(typed[:60].lower().replace("−", "-"))
    return (
        float(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else math.nan
    )


def _is_near(value: float, target: float, question: Any) -> bool:
    return bool(abs(value - target) <= question["tolerance"])


def _mark(paper: Any, typed: dict[int, str]) -> dict[str, Any]:
    faults = []
    for number, question in enumerate(paper["questions"], 1):
        value = _number(typed.get(number, ""))
        if _is_near(value, question["answer"], question):
            continue
        usual = [
            say for say, v in question["mistakes"].items() if _is_near(value, v, question)
        ]
        if number not in typed:
            why = "no answer"
        elif math.isnan(value):
            why = "type the number itself, since your code is not run"
        elif usual:
            why = usual[0]
        elif abs(value - question["answer"]) < 5 * question["tolerance"]:
            why = "close, but not close enough; did you round too early?"
        else:
            why = "not right"
        faults.append(f"Q{number}: {why}{'' if why.endswith('?') else '.'}")
    out_of = len(paper["questions"])
    feedback = " ".join(faults) or "All right."
    return {"mark": out_of - len(faults), "out_of": out_of, "feedback": feedback}


def _copied(papers: Any, code: str, typed: dict[int, str]) -> list[str]:
    """A note for each other student whose data would give several of the wrong answers."""
    own, notes, wrong = papers[code], [], {}
    for place, question in enumerate(own["questions"]):
        value = _number(typed.get(place + 1, ""))
        explained = question["answer"], *question["mistakes"].values()
        if question["tolerance"] < SHARP and not (
            math.isnan(value) or any(_is_near(value, v, question) for v in explained)
        ):
            wrong[place] = value
    for other in papers.values() if len(wrong) >= COPIED else ():
        if other["assignment"] == own["assignment"]:
            theirs = other["questions"]
            fits = sum(_is_near(wrong[n], theirs[n]["answer"], theirs[n]) for n in wrong)
            if fits >= COPIED:
                notes.append(f"{fits} answers fit the data of {other['name']}")
    return notes


def save(rows: list[dict[str, Any]], folder: Path) -> Path:
    """Write the marks to a new file, for the lecturer may have edited an earlier one."""
    names = (folder / f"marks{f'-{n}' * (n > 1)}.csv" for n in count(1))
    path = next(name for name in names if not name.exists())
    with path.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        writer.writerows({name: _as_text(v) for name, v in row.items()} for row in rows)
    return path


def _as_text(value: Any) -> Any:
    """Keep a spreadsheet from taking text for a formula, or an id's zeros for padding."""
    risky = isinstance(value, str) and re.match(r"\s*[-=+@]|0\d", value)
    return f"'{value}" if risky else value
