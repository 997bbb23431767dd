"""Time `infer` from a model to a checked answer, beside NumPyro's NUTS and nutpie.

python -m site_tests.bench.answers [FOLDER] [--cases kidiq ...] [--unseen] [--seeds 3]
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median

from site_tests.bench.measuring import heading, row
from site_tests.bench.peers import ONE_THREAD, ROOT, peers_python
from site_tests.support import model_functions, unseen_models


def call(folder, case, library, seed, *more):
    python = sys.executable if library == "varinf" else peers_python()
    command = [
        python,
        "-m",
        "site_tests.bench.answers_call",
        folder,
        case,
        library,
        str(seed),
        *more,
    ]
    path = {"PYTHONPATH": os.pathsep.join([str(ROOT / "py"), str(ROOT)])}
    printed = subprocess.check_output(command, env=os.environ | ONE_THREAD | path)
    return json.loads(printed.splitlines()[-1])


def reference(folder, case):
    """The published moments, or else those of a long run of NumPyro."""
    published = {} if case in unseen_models.MODELS else model_functions.case(folder, case)[1]
    return published or call(folder, case, "numpyro", 99, "4000")["moments"]


def errors(runs, truth):
    pairs = [(run["moments"][label], truth[label]) for run in runs for label in truth]
    pairs = [(ours, (mean, sd)) for ours, (mean, sd) in pairs if sd > 1e-9]
    means = max(abs(ours[0] - mean) / sd for ours, (mean, sd) in pairs)
    return f"{means:.2f}", f"{max(abs(ours[1] / sd - 1) for ours, (_, sd) in pairs):.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT.parent / "shared/posteriors")
    parser.add_argument(
        "--cases", nargs="+", choices=[*model_functions.MODELS, *unseen_models.MODELS]
    )
    parser.add_argument("--unseen", action="store_true", help="the models with made-up data")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-seeds", type=int, default=3)
    options = parser.parse_args()
    columns = "route", "trusted", "mean error", "sd error", "varinf, s", "NumPyro, s", "nutpie, s"
    heading("From a model to a checked answer", "model", *columns, "sooner", "sooner than compiled")
    ratios = []
    for case in options.cases or (unseen_models if options.unseen else model_functions).MODELS:
        ours = [call(options.folder, case, "varinf", seed) for seed in range(options.seeds)]
        peers = [
            [call(options.folder, case, library, seed) for seed in range(options.peer_seeds)]
            for library in ("numpyro", "nutpie")
        ]
        seconds = median(run["seconds"] for run in ours)
        whole, compiled = (
            [median(r[key] for r in runs) for runs in peers] for key in ("seconds", "compiled")
        )
        ratios.append((min(whole) / seconds, min(compiled) / seconds))
        trusted = [run for run in ours if run["trusted"]]
        row(
            case,
            ", ".join(sorted({run["method"] for run in ours})),
            f"{len(trusted)} of {len(ours)}",
            *errors(trusted or ours, reference(options.folder, case)),
            f"{seconds:.2f}",
            *(f"{a:.1f} ({b:.2f})" for a, b in zip(whole, compiled, strict=True)),
            *(f"{ratio:.1f}×" for ratio in ratios[-1]),
        )
    row(
        "geometric mean",
        *[""] * 7,
        *(f"{geometric_mean(r):.1f}×" for r in zip(*ratios, strict=True)),
    )


if __name__ == "__main__":
    main()
