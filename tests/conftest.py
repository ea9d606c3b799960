import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from routelake.problem.distances import Convention
from routelake.problem.instance import Instance

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def cross():
    """Four customers, 10 from the depot on each axis, two to a vehicle. The optimum is 68."""
    return Instance(
        name="cross",
        demands=np.array([0.0, 5, 5, 5, 5]),
        capacity=10,
        distances=Convention.ROUND,
        coordinates=np.array([[0.0, 0], [10, 0], [0, 10], [-10, 0], [0, -10]]),
    )


@pytest.fixture(scope="session")
def public_data():
    """The folder of public benchmark sets."""
    folder = os.environ.get("ROUTELAKE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("ROUTELAKE_DATA does not name a folder of public sets")
    return Path(folder)
