import re
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from routelake.report.page import page_content, render_page
from routelake.study.locator import workflow_root
from routelake.study.reporting import outline_of
from scripted_lake import ScriptedLake


class Page(HTMLParser):
    """A page's tags, addresses and text, and the text in each of its figures."""

    def __init__(self, lake, **outline):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        outline = replace(outline_of(lake.study), **outline)
        content = page_content(lake.compared(), outline, lake.instances)
        self.feed(render_page(workflow_root() / "workflow" / "templates", content, {}))
        self.text = re.sub(r"\s+", " ", self.text)
        drawings = [b64decode(a.split(",")[1]) for a in self.addresses if "svg" in a[:20]]
        self.figures = [" ".join(ElementTree.fromstring(svg).itertext()) for svg in drawings]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += f" {text}"


def test_the_page_opens_with_conclusions_and_needs_no_network():
    lake = ScriptedLake(["base", "mine"])
    page = Page(
        lake.table(base=[102, 103, 104, 105, 106, 110], mine=[101, 101, 102, 102, 103, 106])
    )
    assert "Conclusions e mine beats base." in page.text
    assert "mine has the lowest mean gap: 2.50%." in page.text
    assert (
        "By base: 2 routes, cost 105, 2.94% more." in page.text
        or "cost 103, 1.98% more" in page.text
    )
    assert len(page.figures) == 4
    assert all(address.startswith(("data:", "#")) for address in page.addresses)


def test_users_text_stays_text():
    label = "_<script>$\\no{$ 車\x01"
    lake = ScriptedLake(["base", label], description="<iframe>{{ 7 * 7 }}")
    for name in ["<u>one", "</pre><u>two"]:
        instance = lake.instance(name=name)
        lake.run("base", instance, 101)
        lake.run(label, instance, 102 if "one" in name else "crashed", reason="</pre><script>")
    page = Page(lake)
    assert not page.tags & {"script", "iframe", "u"}
    assert "<iframe>{{ 7 * 7 }}" in page.text
    assert "1 run crashed For example, on </pre><u>two: </pre><script>" in page.text
    assert all(label[:-1] in figure for figure in page.figures[2:])


def test_a_study_in_which_everything_failed_says_so():
    page = Page(ScriptedLake(["a", "b"]).table(a=["crashed"] * 3, b=["declined"] * 3))
    assert "No solver has a result on any instance." in page.text
    assert "3 runs failed and 3 runs declined." in page.text
    assert not page.figures


def learnt_lake(gain):
    lake = ScriptedLake(["mine"]).table(mine=[100])
    worse = lake.run("mine", 0, 102)
    for example, run in enumerate(lake.rows["runs"]):
        is_good = run["run_key"] != worse
        row = {"study": "s", "training_set": "t", "example": example, "label": "mine"}
        lake.add("training_sets", **run | row, is_good=is_good, gap_percent=run["cost"] - 100)
    for example, value in enumerate([*np.linspace(0, 1, 9), None]):
        row = {"study": "s", "training_set": "t", "example": example, "feature": "S1"}
        lake.add("shap_values", **row, feature_value=value, shap_value=-(value or 0))
    for name, subject, value, margin, unit in [
        ("accuracy", "xgboost", 0.5 + gain, 0.05, "share"),
        ("accuracy", "majority", 0.5, 0.05, "share"),
        ("accuracy_difference", "xgboost", gain, 0.05, "share"),
        ("feature_importance", "S1", 0.4, 0, "log-odds"),
        ("worse_to_good_ratio", "S1", 1.4, 0.1, "ratio"),
    ]:
        row = {"study": "s", "name": name, "subject": subject, "scope": "t", "unit": unit}
        bounds = {"value": value, "low": value - margin, "high": value + margin}
        lake.add("findings", **row, **bounds, against="majority")
    return lake


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        (0.2, ["worse solutions 70.0% of the time", "1.40 times the S1 (crossings between routes"]),
        (0.02, ["does not clearly tell good from worse", "52.0% (95% interval 47.0 to 57.0%)"]),
    ],
)
def test_accuracy_is_judged_against_its_baseline(gain, words):
    page = Page(learnt_lake(gain), training_sets=["t"])
    assert [phrase for phrase in words if phrase not in page.text] == []
    assert "too little data to test the model of good edges" in page.text
    assert "from the training set t" in page.text
    assert "Majority guess" in page.figures[2]
    assert "S1: Crossings" in page.figures[3]
