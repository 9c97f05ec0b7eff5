import pytest

import touchline


@pytest.fixture(scope="session")
def starter():
    return touchline.load_judge()


@pytest.fixture(scope="session")
def sample(real_data):
    return real_data / "mvfoul-sample"
