import pytest
from views.scored import DEMO, Folder, asreval


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    """Makes folders for the pages that both browsers open."""
    return lambda: Folder(tmp_path_factory.mktemp("views"))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("demo"))
    for day in (1, 2):
        asreval("run", *DEMO, "--out", folder.out, "--date", f"2026-03-0{day}")
    return folder.report()


@pytest.fixture(scope="session", params=["Chromium", "Firefox"])
def running_browser(request):
    from views import browsers

    browser = getattr(browsers, request.param)()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(running_browser):
    """The test fails if the page logs anything."""
    running_browser.complaints.clear()
    yield running_browser
    assert running_browser.complaints == []
