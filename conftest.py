"""Skip the one notebook whose data do not ship with the project, unless they are at hand."""

import pytest

from book._tools import madison

MADISON = madison.ROOT / "book" / "trend" / "madison.ipynb"


def pytest_collection_modifyitems(items):
    if not madison.folder():
        reason = (
            "Madison's data may not ship: set UGTT_DATA to the folder with WIMADISO.txt"
        )
        for item in items:
            if item.path == MADISON:
                item.add_marker(pytest.mark.skip(reason=reason))
