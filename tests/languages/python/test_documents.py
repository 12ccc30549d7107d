import json

import pytest

from bayesparity.errors import SuiteError
from bayesparity.languages.documents import Chunk, join_chunks, read_chunks

DOCUMENT = """```{r}
a <- 1
```
```{python}
b = 2
```
````markdown
```{python}
shown
```
````
```{python}
#| eval: false # too slow
never
```
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_chunks_that_would_run_are_read(tmp_path, ending):
    path = tmp_path / "a.qmd"
    path.write_bytes(DOCUMENT.replace("\n", ending).encode("utf-8-sig"))
    assert read_chunks(path, "python") == [Chunk(5, "b = 2\n")]


def test_front_matter_can_turn_evaluation_off(write):
    text = "---\nexecute:\n  eval: false\n---\n```{python}\n1\n```\n```{python}\n#| eval: true\n2\n```"
    assert [chunk.line for chunk in read_chunks(write("a.qmd", text), "python")] == [9]


def test_notebook_lines_count_through_the_code_cells(write):
    cells = [("code", "a = 1\nb = 2\n"), ("markdown", "text"), ("code", ["%%R\n", "x <- 1"]), ("code", "c = 3")]
    content = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    path = write("a.ipynb", json.dumps(content | {"metadata": {"kernelspec": {"language": "python"}}}))
    assert join_chunks(read_chunks(path, "python")) == "a = 1\nb = 2\n\n\nc = 3\n"
    assert join_chunks(read_chunks(path, "r")) == "\n\n\nx <- 1\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ipynb", "{", "not a Jupyter notebook"),
        ("a.ipynb", "[]", "not a Jupyter notebook"),
        ("a.qmd", "```{r}\n1\n```", "no Python code"),
        ("a.qmd", "```{python}\n#| eval: [\n1\n```", "not valid YAML"),
    ],
)
def test_a_bad_document_is_refused(write, name, text, message):
    with pytest.raises(SuiteError, match=message):
        read_chunks(write(name, text), "python")
