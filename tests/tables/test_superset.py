"""The dashboard in a real Superset, with ten nights of the demo. The screenshot goes to build/dashboard.png.

Superset is installed in build/superset-env, unless ASREVAL_SUPERSET_ENV names an environment that has it.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from gate.small_runs import meetings
from postgres_server import create_views, new_database, running_server
from servers import free_port

from asreval.cli import main

ROOT = Path(__file__).parents[2]
BUNDLE = ROOT / "conf" / "superset"
# Superset 6.1.0 imports two packages that it does not declare, and fails with a later Flask-Caching.
REQUIREMENTS = ["apache-superset==6.1.0", "psycopg2-binary", "rich", "cachetools", "flask-caching<2.4"]
LOGIN = "admin"
NIGHTS = 10


def superset_environment():
    if given := os.environ.get("ASREVAL_SUPERSET_ENV"):
        return Path(given).resolve()
    folder = ROOT / "build" / "superset-env"
    if not (folder / "bin" / "superset").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *REQUIREMENTS], check=True)
    return folder


def publish_demo(folder, url):
    manifest, out = str(folder / "night.jsonl"), str(folder / "out")
    for night in range(NIGHTS):
        subprocess.run([sys.executable, ROOT / "examples" / "make_demo.py", manifest, f"--night={night}"], check=True)
        options = [f"--date=2026-12-{night + 10}", "--baseline=baseline", "--by=accent", f"--run-id=night-{night}"]
        assert main(["run", manifest, "--out", out, *options, "--measure=entities", "--measure=formatting"]) == 0
        assert not night or main(["compare", out, "--max-regression=0.02"]) in (0, 3)
    sides = [f"--ref={meetings(folder / 'ref.json')}", f"--hyp=meetings={meetings(folder / 'hyp.json', swapped=2)}"]
    assert main(["run", *sides, "--speakers", "--out", out, options[0]]) == 0
    assert main(["publish", out, "--all", "--to", url]) == 0
    create_views(url)


@contextmanager
def running_superset(home, url):
    """Yields its address, with the dashboard imported as the docs say."""
    program, config, port = superset_environment() / "bin" / "superset", home / "config.py", free_port()
    config.write_text(f"SECRET_KEY = {secrets.token_hex(32)!r}\n")
    environment = os.environ | {"SUPERSET_HOME": str(home), "SUPERSET_CONFIG_PATH": str(config)}
    subprocess.run([sys.executable, "-m", "zipfile", "-c", home / "dashboard.zip", BUNDLE], check=True)
    # The import tries the bundle's placeholder address. This sends that attempt to the test's own server.
    environment["PGPORT"] = url.rpartition(":")[2].partition("/")[0]
    admin = [f"--{name}={LOGIN}" for name in ("username", "password", "firstname", "lastname", "email")]
    for command in (
        ["db", "upgrade"],
        ["fab", "create-admin", *admin],
        ["init"],
        ["import-dashboards", "-p", "dashboard.zip", "-u", LOGIN],
        ["set-database-uri", "-d", "asreval", "-u", url],
    ):
        subprocess.run([program, *command], env=environment, cwd=home, check=True)
    serve = [program, "run", "--host=127.0.0.1", f"--port={port}", "--with-threads"]
    with subprocess.Popen(serve, env=environment, cwd=home) as server:
        try:
            wait_until_listening(server, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def wait_until_listening(server, port):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.5)
    pytest.fail("Superset did not start")


@contextmanager
def signed_in_page(address):
    from playwright.sync_api import sync_playwright

    # Superset's pages load a telemetry pixel that no setting of the PyPI build turns off.
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1440, "height": 2300}, locale="en-US")
        page.set_default_timeout(120_000)
        page.goto(f"{address}/login/")
        page.fill("#username", LOGIN)
        page.fill("#password", LOGIN)
        page.press("#password", "Enter")
        page.wait_for_url("**/welcome/")
        yield page
        browser.close()


def check_dashboard(page, address):
    answers = []
    page.on("response", lambda response: "/chart/data" in response.url and answers.append(response))
    page.goto(f"{address}/superset/dashboard/asreval/?standalone=1")
    charts = len(list((BUNDLE / "charts").glob("*.yaml")))
    drawn = ".chart-container:has(canvas, table, [role=alert])"
    page.locator(drawn).nth(charts - 1).wait_for()
    page.wait_for_timeout(3000)  # the charts' animation
    page.screenshot(path=ROOT / "build" / "dashboard.png")

    assert page.locator(".chart-container [role=alert]").all_inner_texts() == []
    assert {answer.status for answer in answers} == {200}
    results = [answer.json()["result"][0] for answer in answers]
    assert len(results) >= charts
    assert all(result["data"] for result in results)
    [trend] = [result["data"] for result in results if "candidate__yhat_lower" in result["colnames"]]
    assert len(trend) == NIGHTS
    assert all(day["candidate__yhat_lower"] < day["candidate"] < day["candidate__yhat_upper"] for day in trend)


def check_system_filter(page):
    baseline_rows = page.locator(".chart-container td:first-child", has_text="baseline")
    assert baseline_rows.count() > 0
    page.get_by_role("combobox").first.click(force=True)
    page.locator(".ant-select-item-option", has_text="candidate").click()
    page.get_by_role("button", name="Apply").click()
    baseline_rows.first.wait_for(state="detached")
    page.locator(".chart-container td:first-child", has_text="candidate").first.wait_for()


@pytest.mark.slow
def test_every_chart_shows_the_demo(tmp_path):
    (ROOT / "build").mkdir(exist_ok=True)
    with running_server() as server:
        url = new_database(server)
        publish_demo(tmp_path, url)
        with running_superset(tmp_path, url) as address, signed_in_page(address) as page:
            check_dashboard(page, address)
            check_system_filter(page)


def test_the_bundle_holds_no_credentials():
    database = (BUNDLE / "databases" / "asreval.yaml").read_text()
    assert "postgresql+psycopg2://localhost/asreval" in database
    assert not [file for file in BUNDLE.rglob("*.yaml") if "password" in file.read_text().lower()]
