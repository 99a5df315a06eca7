import re
import runpy

import pytest


@pytest.mark.filterwarnings("ignore:.*no map coordinates")
@pytest.mark.parametrize("name", ["python.md", "volumes.md", "outlines.md", "../README.md"])
def test_the_examples_of_the_manual_run(datasets, monkeypatch, tmp_path, name):
    monkeypatch.chdir(datasets.parent)
    page = (datasets.parent / "docs" / name).read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert blocks
    (tmp_path / "examples.py").write_text("\n".join(blocks))
    runpy.run_path(str(tmp_path / "examples.py"))
