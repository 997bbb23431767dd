"""A download runs in a fresh environment, with nothing but itself and the running site."""

import re
import subprocess
import sys
import zipfile
from email import message_from_bytes

import nbformat

from site_tests.support.lab import Lab


def test_a_notebook_and_the_labs_script_run_after_their_own_install_line(visitor, host, tmp_path):
    tab = visitor.open("lessons/cavi/")
    tab.block("cavi-sweeps").write("print('my edit')")
    with tab.page.expect_download() as saving:
        tab.page.get_by_role("link", name="Jupyter notebook").click()
    book = nbformat.read(saving.value.path(), as_version=4)
    nbformat.validate(book)
    lab = Lab(visitor).press("example-penguins")
    lab.root.get_by_text("Rows used: 342").wait_for()
    lab.run()
    script = lab.download("download-script")

    [address] = {
        re.search(r'pip install "(.+)"', text)[1] for text in (book.cells[0].source, script)
    }
    assert address.startswith(host.url)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", address], check=True)

    def printed(code):
        (tmp_path / "program.py").write_text(code, encoding="utf-8")
        return subprocess.check_output([python, "program.py"], cwd=tmp_path, text=True)

    assert "my edit" in printed("\n".join(c.source for c in book.cells if c.cell_type == "code"))
    assert "flipper_length_mm" in printed(script)
    with lab.page.expect_download() as saving:
        lab.root.get_by_role("link", name="The package").click()
    assert address.endswith(saving.value.suggested_filename)
    with zipfile.ZipFile(saving.value.path()) as wheel:
        [name] = [name for name in wheel.namelist() if name.endswith("METADATA")]
        licences = message_from_bytes(wheel.read(name))["License-Expression"].split(" AND ")
    assert {"MIT", "GPL-3.0-only", "CC-BY-4.0"} <= set(licences)
