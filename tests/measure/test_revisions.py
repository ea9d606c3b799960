"""A stored value is reused for as long as its revision stands, so output may not drift."""

import subprocess
import sys

import numpy as np
import pytest

from measure.naive_metrics import random_case
from routelake.measure.edge_features import edge_features
from routelake.measure.registry import (
    EDGE_FEATURES_REVISION,
    INSTANCE_FEATURES,
    SOLUTION_METRICS,
    measure_instance,
    measure_solution,
)

ADVICE = "if the output changed on purpose, raise the revision and record the new value under it"
CASES = [random_case(1, 60, 7), random_case(2, 25, 12, side=5), random_case(3, 9, 1)]

RECORDED = {
    ("S1", "1"): 9.656666667,
    ("S2", "1"): 1843.517857,
    ("S3", "1"): 810.7232143,
    ("S4", "1"): 143.1980457,
    ("S5", "1"): 1530.757972,
    ("S6", "1"): 5.266997611,
    ("S7", "1"): 336.0979701,
    ("S8", "1"): 1.517282516,
    ("S9", "1"): 1735.696429,
    ("S10", "1"): 6.222088421,
    ("I1", "1"): 94,
    ("I2", "1"): 14,
    ("I3", "1"): 2.38125,
    ("I4", "1"): 967.7882486,
    ("I5", "1"): 457.4283705,
    ("I6", "1"): 977.2988889,
    ("I7", "1"): 520.674527,
    ("I8", "1"): 2.18612233,
    ("edges", "1"): 623.5536902,
}


@pytest.mark.parametrize(("name", "metric"), (SOLUTION_METRICS | INSTANCE_FEATURES).items())
def test_a_metric_keeps_its_output_within_a_revision(name, metric):
    total = sum((measure_solution(*case) | measure_instance(case[0]))[name] for case in CASES)
    assert total == pytest.approx(RECORDED.get((name, metric.revision)), rel=1e-8), ADVICE


def test_edge_features_keep_their_output_within_a_revision():
    table = np.vstack([edge_features(i, s.walk()[:-1], s.walk()[1:]) for i, s in CASES])
    total = np.nanmean(table.astype(float), axis=0) @ np.arange(1, table.shape[1] + 1)
    assert total == pytest.approx(RECORDED.get(("edges", EDGE_FEATURES_REVISION)), rel=1e-7), ADVICE


def test_names_and_revisions_are_read_without_importing_numba():
    code = "import sys, routelake.measure.registry; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
