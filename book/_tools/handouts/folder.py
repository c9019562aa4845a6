"""The students' folder: what lies beside the notebooks, in the zip and on their branch."""

import shutil
from pathlib import Path

from book._tools import downloads, madison, site

NAME = "notebooks"
ZIP = "handouts/notebooks.zip"


def add(folder: Path, files: dict[str, Path]) -> None:
    """Copy in the files, or folders of files, that a notebook reads."""
    folder.mkdir(exist_ok=True)
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, folder / name, dirs_exist_ok=True)
        else:
            shutil.copyfile(path, folder / name)


def complete(folder: Path) -> None:
    """Add the wheel and the instructions. Binder reads requirements.txt and runtime.txt."""
    readme = Path(__file__).with_name("for-students.md")
    add(folder, {"README.md": readme, "constraints.txt": site.ROOT / "requirements.txt"})
    # Whoever ran Madison's notebook here has downloaded a file that may not be passed on.
    (folder / "data" / madison.NAME).unlink(missing_ok=True)
    for old in folder.glob("*.whl"):
        old.unlink()
    wheel = downloads.build_wheel(folder)
    requirements = f"-c constraints.txt\n./{wheel.name}[symbolic]\njupyterlab\n"
    (folder / "requirements.txt").write_text(requirements, "utf-8")
    python = (site.ROOT / ".python-version").read_text("utf-8")
    (folder / "runtime.txt").write_text(f"python-{python}", "utf-8")
