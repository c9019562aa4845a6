"""Plants each error of mutants.toml in a copy of the project, and sees whether it is caught.

Run it with `make mutants`. Arguments choose the errors whose names contain them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
MUTANTS = tomllib.loads(Path(__file__).with_name("mutants.toml").read_text("utf-8"))
PASSED, FAILED = 0, 1  # Any other exit code is a fault of the run itself.


@contextmanager
def copy_of_project():
    with tempfile.TemporaryDirectory() as copy:
        unneeded = shutil.ignore_patterns(".*", "_build")
        yield shutil.copytree(ROOT, copy, ignore=unneeded, dirs_exist_ok=True)


def pytest(copy, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-x", "-q", *arguments],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": copy},
        capture_output=True,
    ).returncode


def is_caught(name):
    mutant = MUTANTS[name]
    with copy_of_project() as copy:
        path = Path(copy, mutant["file"])
        text = path.read_text("utf-8")
        if text.count(mutant["right"]) != 1:
            print(
                f"STALE   {name}: its text is not in {path.name} exactly once", flush=True
            )
            return False
        path.write_text(text.replace(mutant["right"], mutant["wrong"]), "utf-8")
        missed = [
            target for target in mutant["caught_by"] if pytest(copy, target) != FAILED
        ]
    print(f"MISSED  {name}, by {missed}" if missed else f"caught  {name}", flush=True)
    return not missed


if __name__ == "__main__":
    names = [name for name in MUTANTS if any(part in name for part in sys.argv[1:] or [""])]
    targets = sorted({target for name in names for target in MUTANTS[name]["caught_by"]})
    with copy_of_project() as copy:
        if pytest(copy, "-n", "2", *targets) != PASSED:
            sys.exit("The checks fail with no error planted. Run `make test` first.")
    with ThreadPoolExecutor(2) as pool:
        caught = list(pool.map(is_caught, names))
    print(f"{sum(caught)} of {len(caught)} planted errors were caught")
    sys.exit(not all(caught))
