"""A real `vss serve` on loopback, in a thread of the test's process."""

import io
import threading
import time
from contextlib import contextmanager

import numpy as np
import requests
from PIL import Image

from forge_vss_verifier_suite import SQLiteStore
from forge_vss_verifier_suite.batch.engine import Engine
from forge_vss_verifier_suite.server.access import Access
from forge_vss_verifier_suite.server.metrics import Metrics
from forge_vss_verifier_suite.server.service import open_service
from tests.support.pictures import SquareDetector

TOKEN = "0123456789abcdef"
OBJECTS = ["count_containment"]


def dogs(count):
    """Pixels in which `SquareDetector` finds so many."""
    pixels = np.zeros((120, 240, 3), np.uint8)
    pixels[:] = np.linspace(20, 100, 240)[:, None]
    for index in range(count):
        pixels[40:80, 20 + 55 * index : 60 + 55 * index] = 255
    return pixels


def png(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", **options)
    return file.getvalue()


class HeldDetector(SquareDetector):
    """Answers only once it is released."""

    def __init__(self):
        super().__init__()
        self.released = threading.Event()

    def detect(self, pixels, nouns):
        assert self.released.wait(60)
        return super().detect(pixels, nouns)


class Caller(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **{"timeout": 120} | options)

    def upload(self, path, file, part="image", **fields):
        return self.post(path, files={part: file}, data=fields)

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(f"{name} ")), None)

    def wait_for(self, name, value):
        deadline = time.monotonic() + 60
        while self.metric(name) != value:
            assert time.monotonic() < deadline, f"{name} never became {value}"
            time.sleep(0.02)


@contextmanager
def serving(settings=None, *, token=None, names=(), workers=2, **limits):
    """By default it counts squares, and so loads no model while it checks only objects."""
    settings = {"detector": SquareDetector()} if settings is None else settings
    limits = {"port": 0, "queue": 16, "max_body_bytes": 4_000_000} | limits
    metrics = Metrics(SQLiteStore())
    engine = Engine(settings | {"receipts": metrics}, workers=workers)
    with open_service(engine, metrics, Access(token=token, names=names), **limits) as service:
        thread = threading.Thread(target=service.run)
        thread.start()
        try:
            with Caller(service.url) as caller:
                yield caller
        finally:
            service.server.should_exit = True
            thread.join()
