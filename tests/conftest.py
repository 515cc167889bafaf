from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which is kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not in ../shared/data")
    return folder


def pytest_addoption(parser):
    parser.addoption("--connect", action="store_true", help="run the Spark tests through Spark Connect")


@pytest.fixture(scope="session")
def spark(request, tmp_path_factory):
    from asreval.engines.spark_session import open_session

    if not request.config.getoption("--connect"):
        yield open_session(None)
        return
    from servers import connect_server

    with connect_server(tmp_path_factory.mktemp("connect")) as url:
        session = open_session(url)
        yield session
        session.stop()


@pytest.fixture(params=["local", "spark"])
def engine(request):
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.param
