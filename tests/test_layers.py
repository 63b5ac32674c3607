"""Each package imports only from those before it."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# A top-level name stands for the loose files in that folder.
LAYERS = """
    core core.numerics core.formulas core.design core.losses core.objective core.solvers core.exact
    core.curves core.networks core.landscape core.settings core.fitting core.surfaces
    core.diagnosis core.loops
    data data.reading data.preparing data.predicting data.samples data.lessons data.printouts
    ui ui.compute ui.scene ui.panels ui.views ui.lessons ui.export ui.state ui.stage ui.widgets
    ui.sidebar ui.tabs ui.shell ui.server
""".split()  # noqa: SIM905


def layer_of(module):
    package = ".".join(module.split(".")[:2])
    return package if (ROOT / package.replace(".", "/")).is_dir() else module.split(".")[0]


def imports_of(layer):
    found = set()
    for file in (ROOT / layer.replace(".", "/")).glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                # The wheel's build hook qualifies only the other form.
                assert not {alias.name.split(".")[0] for alias in node.names} & set(LAYERS), file
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                found |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {layer_of(module) for module in found}


def test_every_package_has_its_place():
    folders = {file.parent for top in ("core", "data", "ui") for file in (ROOT / top).rglob("*.py")}
    assert {".".join(folder.relative_to(ROOT).parts) for folder in folders} == set(LAYERS)
    assert max(len(list((ROOT / top).glob("*.py"))) for top in ("core", "ui")) <= 8


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    imported = imports_of(layer)
    assert imported & {*LAYERS[LAYERS.index(layer) + 1 :], "descent_lab"} == set()
    if layer.startswith("core"):
        assert imported - {*LAYERS, *sys.stdlib_module_names} <= {"numpy"}
    if LAYERS.index(layer) < LAYERS.index("ui.stage"):
        assert "streamlit" not in imported


def test_the_folders_of_the_tests_mirror_the_source():
    folders = {file.parent.relative_to(ROOT / "tests") for file in ROOT.glob("tests/**/test_*.py")}
    of_the_whole_app = {Path("browser"), Path("shipping")}
    assert {folder for folder in folders if not (ROOT / folder).is_dir()} == of_the_whole_app
