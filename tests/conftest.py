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
    from asreval.engines.spark.session import open_session

    if not request.config.getoption("--connect"):
        yield open_session(None)
        return
    from servers import connect_server

    with connect_server(tmp_path_factory.mktemp("connect")) as url:
        session = open_session(url)
        yield session
        session.stop()


@pytest.fixture
def spilling(monkeypatch, tmp_path_factory):
    """The local engine takes even a few rows for many. Gives the folder that they go to."""
    folder = tmp_path_factory.mktemp("spill")
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setattr("asreval.engines.local.spill.HELD_BYTES", 1000)
    monkeypatch.setattr("asreval.engines.local.spill._BUCKET_BYTES", 3000)
    return folder


@pytest.fixture
def jvm_reads(monkeypatch):
    """Spark reads and writes local files as it does an object store's, and not through Arrow in its workers."""
    from asreval.engines.spark.engine import SparkEngine
    from asreval.support.storage import Location

    class Remote(Location):
        is_local = False

    def locate(engine, uri):
        found = usual(engine, uri)
        return Remote(found.filesystem, found.path, "file:") if found.is_local else found

    usual = SparkEngine.locate
    monkeypatch.setattr(SparkEngine, "locate", locate)


@pytest.fixture(params=["local", "spark", "spark-jvm"])
def engine(request):
    """Each way in which Parquet files reach the scoring function."""
    if request.param != "local":
        request.getfixturevalue("spark")
    if request.param == "spark-jvm":
        request.getfixturevalue("jvm_reads")
    return request.param.removesuffix("-jvm")
