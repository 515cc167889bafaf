"""Chromium and Firefox through WebDriver, with no network and no telemetry."""

import base64
import io
import shutil

import pypdf
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM_FLAGS = [
    "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--mute-audio", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
]  # fmt: skip
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "app.normandy.enabled": False,
    "media.volume_scale": "0.0",
}


def program(*names):
    """Every path is given, so that Selenium never looks for a download."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


class Browser:
    def __init__(self, driver):
        self.driver, self.complaints = driver, []
        driver.script.add_javascript_error_handler(lambda error: self.complaints.append(error.text))
        driver.script.add_console_message_handler(lambda message: self.complaints.append(message.text))

    def open(self, path, width=1200, dark=False, forced_colours=False):
        self.driver.get("about:blank")
        self.set_colours(dark, forced_colours)
        viewport = {"width": width, "height": 800}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=viewport)
        self.driver.get(path.as_uri())
        return self

    def run(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def each(self, selector, expression):
        """The expression's value for each element `it` that is shown."""
        shown = "[...document.querySelectorAll(arguments[0])].filter(it => it.checkVisibility())"
        return self.run(f"{shown}.map(it => {expression})", selector)

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "it.innerText ?? it.textContent")]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def click(self, selector, text=""):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        element = next(element for element in found if text in element.get_property("textContent"))
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.settle()

    def choose(self, selector, text):
        Select(self.driver.find_element(By.CSS_SELECTOR, selector)).select_by_visible_text(text)

    def search(self, text):
        self.run("document.getElementById('search').select()")
        self.driver.find_element(By.ID, "search").send_keys(text)

    def back(self):
        self.driver.back()
        self.settle()

    def settle(self):
        """Lets the events of a change of address run."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def wait_for(self, expression):
        return WebDriverWait(self.driver, 20, 0.02).until(lambda _: self.run(expression))

    def printed(self):
        """The text of its pages on A4 paper, less the spaces."""
        options = PrintOptions()
        options.page_width, options.page_height, options.shrink_to_fit = 21, 29.7, False
        pages = pypdf.PdfReader(io.BytesIO(base64.b64decode(self.driver.print_page(options)))).pages
        return "".join("".join(page.extract_text().split()) for page in pages)


class Chromium(Browser):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location, options.enable_bidi = program("chromium", "chromium-browser"), True
        for flag in CHROMIUM_FLAGS:
            options.add_argument(flag)
        super().__init__(webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))))

    def set_colours(self, dark, forced):
        features = {
            "prefers-color-scheme": "dark" if dark else "light",
            "forced-colors": "active" if forced else "none",
        }
        features = [{"name": name, "value": value} for name, value in features.items()]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


class Firefox(Browser):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = program("firefox-esr", "firefox"), True
        options.add_argument("-headless")
        for name, value in FIREFOX_PREFERENCES.items():
            options.set_preference(name, value)
        # Its colours are preferences, which only the browser's own context may set.
        service = webdriver.FirefoxService(program("geckodriver"), service_args=["--allow-system-access"])
        super().__init__(webdriver.Firefox(options, service))

    def set_colours(self, dark, forced):
        preferences = {
            "layout.css.prefers-color-scheme.content-override": 0 if dark else 1,
            "browser.display.document_color_use": 2 if forced else 1,
        }
        with self.driver.context(self.driver.CONTEXT_CHROME):
            for name, value in preferences.items():
                self.run("Services.prefs.setIntPref(...arguments)", name, value)
