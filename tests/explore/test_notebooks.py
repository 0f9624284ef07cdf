import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def results(notebook):
    """The formats that each cell's result came in."""
    return [
        [sorted(output.data) for output in cell.outputs if output.output_type == "execute_result"]
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def test_all_four_are_there():
    assert len(NOTEBOOKS) == 4


@each_notebook
def test_it_is_saved_with_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        text = output.get("text") or output.data.get("text/html") or output.data["text/plain"]
        assert not re.search(r"/(?:home|root|tmp|work|Users)/|site-packages|127\.0\.0\.1", text)


@each_notebook
@pytest.mark.tools  # a CJK font
def test_it_runs_and_shows_what_was_saved(path, environment, tmp_path):
    notebook = nbformat.read(path, 4)
    saved = results(notebook)
    NotebookClient(notebook, timeout=600).execute(env=environment, cwd=str(tmp_path))
    assert results(notebook) == saved
