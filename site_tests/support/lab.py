"""Drives the lab's page."""

import csv
from pathlib import Path

from site_tests.support.reader import Block


class Lab(Block):
    def __init__(self, visitor):
        self.tab = visitor.open("lab/")
        super().__init__(self.tab.page.locator("[data-lab]"))
        self.problem = self.root.locator("[role=alert]:not(:empty)")

    def give(self, content, name="table.csv"):
        data = content if isinstance(content, bytes) else content.encode()
        file = {"name": name, "mimeType": "text/csv", "buffer": data}
        self.root.locator("[type=file]").set_input_files(file)
        return self

    def pick(self, name, value):
        self.root.locator(f"select[name={name}]").select_option(value)

    def choose(self, outcome, *predictors):
        self.pick("outcome", outcome)
        for name in predictors:
            self.root.get_by_role("checkbox", name=name, exact=True).check()

    def download(self, action):
        with self.page.expect_download() as saving:
            self.press(action)
        return Path(saving.value.path()).read_text(encoding="utf-8-sig")

    def results(self):
        return list(csv.DictReader(self.download("download-csv").splitlines()))
