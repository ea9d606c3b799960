import re

import pytest

from routelake.study.locator import workflow_root
from routelake.study.reading import read_study
from routelake.study.reference import pages

DOCS = workflow_root() / "docs"


@pytest.mark.parametrize("path", ["reference/tables.md", "reference/study.md"])
def test_a_reference_page_agrees_with_the_code(path):
    written = (DOCS / path).read_text(encoding="utf-8")
    assert written == pages()[path], "run: python -m routelake.study.reference"


def test_the_manuals_whole_study_is_valid(tmp_path):
    first_example = re.search(r"```yaml\n(.*?)```", (DOCS / "studies.md").read_text("utf-8"), re.S)
    (tmp_path / "example.yaml").write_text(first_example[1], encoding="utf-8")
    assert read_study(tmp_path / "example.yaml").study.experiments
