"""Chromium, driven through Selenium, with a record of what a page logs and requests."""

import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)
        self.resize(1280, 900)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open(self, page, address=""):
        """Loads the page afresh, as following a link from elsewhere does."""
        self.get("about:blank")
        self.get(Path(page).resolve().as_uri() + address)

    def settle(self):
        """Waits until the page has handled a change of address."""
        self.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.execute_script(script, selector)

    def console(self):
        """The messages since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]

    def requests(self):
        """The addresses that were asked for since the last call, other than by `open`."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        return [
            request["request"]["url"]
            for request in sent
            if not (request["type"] == "Document" and request["documentURL"].startswith("file:"))
            and request["request"]["url"] != "data:,"
        ]
