"""Chromium and Firefox, driven through Selenium."""

import base64
import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.firefox.service import Service as GeckoService

TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tezlens/page"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-ipc-flooding-protection",
]


class Pages:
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


class Firefox(Pages, webdriver.Firefox):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        # Whatever it would fetch for itself goes to a closed port of this machine.
        options.set_preference("network.proxy.type", 1)
        for scheme in ("http", "ssl"):
            options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
            options.set_preference(f"network.proxy.{scheme}_port", 9)
        options.set_preference("network.proxy.failover_direct", False)
        options.set_preference("network.proxy.allow_bypass", False)
        service = GeckoService(str(TOOLS / "gecko/bin/geckodriver"), log_path=os.devnull)
        super().__init__(service=service, options=options)


class Browser(Pages, webdriver.Chrome):
    """Chromium, with a record of what a page logs and requests."""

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

    def serious_faults(self):
        """What axe finds that is serious or critical."""
        if not self.execute_script("return 'axe' in window"):
            self.execute_script((TOOLS / "node_modules/axe-core/axe.min.js").read_text())
        return self.execute_async_script("""
            axe.run({resultTypes: ['violations']}).then(({violations}) => arguments[0](violations
              .filter(({impact}) => impact === 'serious' || impact === 'critical')
              .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 200)}`)));""")

    def print_to(self, path):
        """On A4."""
        printed = self.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.7})
        path.write_bytes(base64.b64decode(printed["data"]))
        return path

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
