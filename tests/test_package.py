import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

TOPICS = ["groups", "stopping", "trend"]


def test_import_is_light():
    code = (
        "import sys, ugtt; ugtt.ttest([1, 3, 2, 5], [0, 0, 1, 1]);"
        "[getattr(ugtt, name) for name in ugtt.__all__];"
        "print({'matplotlib', 'sympy', 'IPython'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    )


def test_every_declared_dependency_is_pinned(root):
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (root / "requirements.txt").read_text("utf-8").splitlines()
    pinned = {line.split("==")[0] for line in lines if "==" in line}
    extras = project["optional-dependencies"]
    del extras["bench"]  # Only `make bench` installs the peers.
    for group in [project["dependencies"], *extras.values()]:
        for wanted in map(Requirement, group):
            assert wanted.name in pinned
            assert version(wanted.name) in wanted.specifier


@pytest.mark.parametrize("topic", TOPICS)
def test_each_topics_modules_import_one_way(root, topic):
    graph = {}
    for path in (root / "ugtt" / topic).rglob("*.py"):
        name = ".".join(path.relative_to(root).with_suffix("").parts)
        nodes = [
            n
            for n in ast.walk(ast.parse(path.read_text("utf-8")))
            if type(n) is ast.ImportFrom
        ]
        graph[name] = {n.module for n in nodes} | {
            f"{n.module}.{a.name}" for n in nodes for a in n.names
        }
    order = list(TopologicalSorter(graph).static_order())  # Raises on a cycle.
    others = tuple(f"ugtt.{other}" for other in {*TOPICS, "cli"} - {topic})
    assert len(order) > len(graph) > 2
    assert not any(str(name).startswith(others) for name in order)
