"""Writes each student's notebooks, and the lecturer's key."""

import hashlib
import hmac
import json
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from tqdm import tqdm

from book._tools.handouts.notebooks import assemble, first_cell, folded
from book._tools.homework.questions import ASSIGNMENTS, Paper, draw
from book._tools.homework.roster import Student

ROOT = Path(__file__).parents[3]

#: Whatever lies in these folders may be published.
PUBLIC = ("book", "tests", "ugtt", "_build", ".ci", ".github")

FORMAT = 1


def read_key(folder: Path) -> Any:
    """The key in a homework folder."""
    path = folder / "key.json"
    try:
        key = json.loads(path.read_text("utf-8"))
        known = key["format"] == FORMAT and key["papers"].items()
    except ValueError, KeyError, TypeError, AttributeError:
        known = False
    if known is False:
        raise ValueError(
            f"{path} is not a key that this edition can read. The same class list and secret "
            "give a new one, in an empty folder."
        )
    return key


def write(students: list[Student], secret: str, folder: Path) -> int:
    """Set the papers that the folder's key does not have yet, and count them."""
    if any(folder.resolve().is_relative_to(ROOT / name) for name in PUBLIC):
        raise ValueError(
            f"The site would publish the key in {folder}. Choose another folder."
        )
    # A student can test a guess at the secret against their data, so each guess is made slow.
    master = hashlib.scrypt(secret.encode(), salt=b"ugtt homework", n=2**14, r=8, p=1)

    def digest(text: str) -> str:
        return hmac.new(master, text.encode(), "sha256").hexdigest()

    path = folder / "key.json"
    key = {"format": FORMAT, "secret_check": digest("check"), "papers": {}}
    if path.exists() and (key := read_key(folder))["secret_check"] != digest("check"):
        raise ValueError(
            f"{path} was made with another secret. Give that one, or choose a new folder."
        )
    papers: Any = key["papers"]
    before = len(papers)
    for student in tqdm(students, unit=" students", delay=2, leave=False):
        for assignment in ASSIGNMENTS:
            whose = f"{assignment} {student.identity}"
            code = f"{assignment}-{digest('code ' + whose)[:10]}"
            file = folder / f"students/class-{assignment}/{student.slug}-{code}.ipynb"
            if code in papers and file.exists():
                continue
            paper = draw(
                assignment, np.random.default_rng(int(digest("data " + whose), 16))
            )
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(_notebook(paper, assignment, student, code), "utf-8")
            papers.setdefault(
                code,
                {
                    "assignment": assignment,
                    **student._asdict(),
                    "questions": [question._asdict() for question in paper.questions],
                },
            )
    draft = path.with_suffix(".part")
    draft.touch(0o600)
    draft.write_text(json.dumps(key, indent=1, ensure_ascii=False), "utf-8")
    draft.replace(path)
    return len(papers) - before


def _notebook(paper: Paper, assignment: int, student: Student, code: str) -> str:
    v4: Any = nbformat.v4
    dated = ", index_col=0, parse_dates=True" * ("date" in paper.data)
    table = paper.data.to_csv(index=False, lineterminator="\n")
    cells = [
        v4.new_markdown_cell(
            f"# Homework {assignment}: {paper.title}\n\n{paper.story}\n\n"
            "Your numbers are yours alone. Work them out in any way you like, type them into "
            "the last cell, save the notebook and hand it in. Give at least two decimals."
        ),
        first_cell([]),
        folded("Your data", f'TABLE = """\\\n{table}"""'),
        v4.new_code_cell(
            "import io\n\nimport pandas as pd\n\nimport ugtt\n\n"
            f"data = pd.read_csv(io.StringIO(TABLE){dated})\ndata.head()"
        ),
    ]
    lines = [
        f"student = {student.name!r}",
        f'paper = "{code}"  # Leave this line as it is.',
        "",
    ]
    for number, question in enumerate(paper.questions, 1):
        cells.append(v4.new_markdown_cell(f"## Question {number}\n\n{question.text}"))
        cells.append(v4.new_code_cell("# Your working"))
        lines.append(f"answer_{number} = None")
    cells.append(
        v4.new_markdown_cell(
            "## Your answers\n\nReplace each `None` by the number itself, such as `-1.25`. "
            "The marking reads this cell, and runs none of your code."
        )
    )
    cells.append(v4.new_code_cell("\n".join(lines)))
    return str(v4.writes(assemble(cells)))
