"""Importing this draws and discards a figure, so that the reader's first one comes sooner."""

from varinf_live.running import aftermath
from varinf_live.running.runner import run

run("import matplotlib.pyplot as plt\nplt.plot([0, 1], label='a')\nplt.legend()", lambda _: None)
aftermath.review()
