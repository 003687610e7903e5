"""Drives headless Chromium through its DevTools pipe, so no port is opened."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path

PATIENCE_SECONDS = 180
FLAGS = [
    "--headless",
    "--no-sandbox",  # Chromium has none for root, or inside most containers.
    "--remote-debugging-pipe",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-first-run",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    """One page. `errors` collects what it reports; `requests` the addresses that it asks for."""

    def __init__(self, folder: Path, *flags: str):
        self.errors = []
        self.requests = []
        self.downloads = folder / "downloads"
        self.downloads.mkdir(parents=True)
        self._events = []
        self._received = b""
        self._last_id = 0
        self._session = None
        its_input, self._output = os.pipe()
        self._input, its_output = os.pipe()
        # Chromium expects the pipes as descriptors 3 and 4.
        command = ["bash", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "chromium"]
        with (folder / "chromium.log").open("w") as log:
            self._process = subprocess.Popen(
                [*command, *FLAGS, *flags, f"--user-data-dir={folder / 'profile'}", "about:blank"],
                stdin=its_input,
                stdout=its_output,
                stderr=log,
            )
        os.close(its_input)
        os.close(its_output)
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allow",
            downloadPath=str(self.downloads),
            eventsEnabled=True,
        )
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1280, 800)

    def close(self):
        os.close(self._output)  # Chromium ends when its pipe closes.
        try:
            self._process.wait(PATIENCE_SECONDS)
        finally:
            self._process.kill()
            os.close(self._input)

    def call(self, method, **params):
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params}
        if self._session:
            message["sessionId"] = self._session
        os.write(self._output, json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def resize(self, width, height):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def open(self, file: Path):
        self._events.clear()
        self.call("Page.navigate", url=file.resolve().as_uri())
        self._await_event("Page.loadEventFired")

    def evaluate(self, expression):
        """The value of a JavaScript expression, awaited if it is a promise."""
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def drag(self, start, end):
        """With the left button; a drag that ends where it starts is a click."""
        for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def download(self, action):
        """The file that calling `action` makes the page save."""
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self._events.clear()
        action()
        while self._await_event("Browser.downloadProgress")["state"] == "inProgress":
            pass
        (file,) = self.downloads.iterdir()
        return file

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def _await_event(self, method):
        while True:
            while not self._events:
                self._receive()
            event = self._events.pop(0)
            if event["method"] == method:
                return event["params"]

    def _receive(self):
        while b"\0" not in self._received:
            if not select.select([self._input], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            if not (chunk := os.read(self._input, 1 << 20)):
                raise RuntimeError("Chromium has ended")
            self._received += chunk
        text, self._received = self._received.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._note(message["method"], message["params"])
            self._events.append(message)
        return message

    def _note(self, method, params):
        if method == "Network.requestWillBeSent":
            self.requests.append(params["request"]["url"])
        elif (
            method in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening")
            or (method == "Runtime.consoleAPICalled" and params["type"] == "error")
            or (method == "Log.entryAdded" and params["entry"]["level"] == "error")
        ):
            self.errors.append(params)
