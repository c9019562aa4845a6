"""Find or download Madison's temperatures, which the project may not redistribute."""

import logging
import os
import warnings
from pathlib import Path

with warnings.catch_warnings():
    # In a notebook, pooch's unused progress bar asks for ipywidgets.
    warnings.filterwarnings("ignore", "IProgress not found")
    import pooch

NAME = "WIMADISO.txt"
SHA256 = "c51a53ee55c9dc14d09634866584b7d255360a5928645dd9dedccb7d2594aea5"

#: A copy of the archive's file that is fixed by its commit, and ends on 8 October 2018.
URL = (
    "https://raw.githubusercontent.com/peterphalen/peterphalen.github.io/"
    f"d7d337b60f2d5d4c67a1d3cfe477ba136790eaf6/temp/{NAME}"
)

ROOT = Path(__file__).parents[2]


def folder() -> Path | None:
    """The folder named by UGTT_DATA, if any.

    A relative one is taken from the project's root, since notebooks run in their own.
    """
    name = os.environ.get("UGTT_DATA")
    return ROOT / Path(name).expanduser() if name else None


def locate() -> Path:
    """The file in that folder, or else a cached download of it."""
    if data := folder():
        path = data / NAME
        if not path.is_file():
            raise FileNotFoundError(
                f"UGTT_DATA is set, but there is no {path}. Put the file there, or unset "
                "UGTT_DATA to download it."
            )
        if pooch.file_hash(str(path)) != SHA256:
            raise ValueError(
                f"{path} is not the file that the book uses: its SHA-256 differs. Replace it "
                f"with {URL}, or unset UGTT_DATA to download that."
            )
        return path
    pooch.get_logger().setLevel(logging.WARNING)  # Keeps local paths out of the notebook.
    try:
        return Path(pooch.retrieve(URL, SHA256, NAME, pooch.os_cache("ugtt")))
    except OSError as error:
        raise OSError(
            f"Could not download {URL}. Save it in a folder, and name that in UGTT_DATA."
        ) from error
