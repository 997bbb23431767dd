"""The library alone: recorded gradients, growth with the rows, and `infer` in the browser."""

import inspect
import json
import os
import statistics
import subprocess
import sys
import timeit

import numpy as np

from site_tests.bench.measuring import RUN, heading, profile, row
from site_tests.bench.peers import ONE_THREAD, ROOT
from site_tests.bench.warm_page import warmed
from site_tests.support import model_functions, posteriors
from site_tests.support.host import Host

FOLDER = ROOT.parent / "shared" / "posteriors"

GROWTH = """
import re, time, numpy as np
from varinf import Model, infer, sample, distributions as dist
rng = np.random.default_rng(0)
x = rng.normal(size=({rows}, 4))
y = x @ [1, -0.5, 0.2, 0] + rng.logistic(size=len(x)) > 0
def logistic(x, y):
    beta = sample("beta", dist.Normal(0, 2).expand([4]))
    sample("y", dist.Bernoulli(logits=sample("alpha", dist.Normal(0, 5)) + x @ beta), obs=y)
began = time.perf_counter()
posterior = infer(Model.from_function(logistic, x, y), progress=False)
seconds = time.perf_counter() - began
kilobytes = re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]
print(seconds, int(kilobytes) / 1000, int(posterior.trusted))"""

TIMED = """
import time
from varinf import infer
data = {{key: numpy.array(value)[()] for key, value in json.loads({data!r}).items()}}
times = []
for seed in range(3):
    began = time.perf_counter()
    assert infer(in_varinf({name!r}, data), seed, progress=False).trusted
    times.append(time.perf_counter() - began)
print(sorted(times)[1])"""


def natively(code):
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | ONE_THREAD)
    return [float(word) for word in printed.split()]


def recording(bench):
    heading("A gradient at four points", "model", "plain autograd, µs", "recorded, µs", "quicker")
    models = {
        f"{name}, batched": posteriors.load(FOLDER, name, autograd=True).model
        for name in posteriors.NAMES
    }
    for name in "kidiq", "eight_schools", "garch", "gp_regression", "radon":
        data, _ = model_functions.case(FOLDER, name)
        models[f"{name}, a function"] = model_functions.in_varinf(name, data)
    for name, model in models.items():
        u = np.random.default_rng(0).normal(0, 0.3, (4, model.dim))

        def microseconds(model=model, u=u):
            times = timeit.repeat(lambda: model.value_and_gradient(u), number=5, repeat=20)
            return statistics.median(times) / 5 * 1e6

        plain = microseconds()
        with model.recorded():
            recorded = microseconds()
        row(name, f"{plain:,.0f}", f"{recorded:,.0f}", f"{plain / recorded:.1f}×")


def growth(bench):
    heading(
        "`infer` on a logistic regression, one run each", "rows", "seconds", "peak MB", "trusted"
    )
    for rows in 10**3, 10**4, 10**5, 10**6:
        seconds, megabytes, trusted = natively(GROWTH.format(rows=rows))
        row(f"{rows:,}", f"{seconds:.2f}", f"{megabytes:.0f}", bool(trusted))


def in_the_browser(bench):
    heading("`infer`, the median of three seeds", "model", "native, s", "browser, s", "slower")
    with Host(bench.site) as host, profile(bench.playwright) as context:
        page = warmed(context, host, "playground/")
        for name in bench.programs or [
            name for name in model_functions.MODELS if name != "volatility"
        ]:
            data = json.dumps(model_functions.case(FOLDER, name)[0], default=np.ndarray.tolist)
            code = inspect.getsource(model_functions) + TIMED.format(data=data, name=name)
            [native] = natively(code)
            browser = float(page.evaluate(RUN, {"id": "scratch", "code": code})["text"])
            row(name, f"{native:.2f}", f"{browser:.2f}", f"{browser / native:.1f}×")
