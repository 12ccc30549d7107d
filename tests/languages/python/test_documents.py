import json

import pytest

from bayesparity.errors import SuiteError
from bayesparity.languages.documents import read_chunks, read_code

DOCUMENT = """---
title: A
---
Prose with `r 1`.
```{r setup, include=FALSE}
a <- 1
```
```{r, eval = FALSE}
never
```
```{python}
b = 2
```
````markdown
```{r}
shown
```
````
- In a list:
    ```{R}
    c <- 3
    ```
```{r}
#| eval: false
never
```
```{r}
knitr::opts_chunk$set(fig.dim = c(1, 2), eval = FALSE)
```
```{r}
never
```
```{r, eval=TRUE}
d <- 4
```
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_chunks_that_would_run_are_read(tmp_path, ending):
    path = tmp_path / "a.Rmd"
    path.write_bytes(DOCUMENT.replace("\n", ending).encode("utf-8-sig"))
    assert [chunk.line for chunk in read_chunks(path, "r")] == [6, 21, 28, 34]
    for language in ("r", "python"):
        for code, line in zip(read_code(path, language).splitlines(), DOCUMENT.splitlines(), strict=False):
            assert code in ("", line.strip())
    assert read_code(path, "python").strip() == "b = 2"


def test_front_matter_can_turn_evaluation_off(write):
    path = write("a.qmd", "---\nexecute:\n  eval: false\n---\n```{r}\n1\n```\n```{r}\n#| eval: true\n2\n```")
    assert [chunk.line for chunk in read_chunks(path, "r")] == [9]


def test_notebook_lines_count_through_the_code_cells(write):
    cells = [("code", "a = 1\nb = 2\n"), ("markdown", "text"), ("code", ["%%R\n", "x <- 1"]), ("code", "c = 3")]
    content = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    path = write("a.ipynb", json.dumps(content | {"metadata": {"kernelspec": {"language": "python"}}}))
    assert read_code(path, "python") == "a = 1\nb = 2\n\n\nc = 3\n"
    assert read_code(path, "r") == "\n\n\nx <- 1\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ipynb", "{", "not a Jupyter notebook"),
        ("a.ipynb", "[]", "not a Jupyter notebook"),
        ("a.Rmd", "```{python}\n1\n```", "no R code"),
        ("a.Rmd", "Text\n```{r}\n1", "a.Rmd:2: this chunk is never closed"),
    ],
)
def test_a_bad_document_is_refused(write, name, text, message):
    with pytest.raises(SuiteError, match=message):
        read_chunks(write(name, text), "r")
