"""Time one library from a model to its answer, in this new process. Prints one line of JSON.

The libraries are imported and the data are read before the clock starts.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

from site_tests.support import model_functions, unseen_models
from varinf.convergence import ess

CHAINS, WARMUP, DRAWS = 4, 400, 1000


def timed(call):
    began = time.perf_counter()
    result = call()
    return time.perf_counter() - began, result


def varinf(function, data, seed):
    import varinf

    model = partial(function, model_functions.for_varinf())
    infer, make = varinf.infer, varinf.Model.from_function
    seconds, posterior = timed(lambda: infer(make(model, **data), seed, progress=False))
    return {"seconds": seconds, "trusted": posterior.trusted, "method": posterior.method}, posterior


def numpyro(model, seed, draws):
    import jax
    from numpyro.infer import MCMC, NUTS

    options = {"num_warmup": WARMUP, "num_samples": draws, "progress_bar": False}
    # Its parallel chains are compiled again for each run, unless they are mapped once from outside.
    mcmc = MCMC(NUTS(model), **options)

    @jax.pmap
    def chains(key):
        mcmc.run(key, extra_fields=("diverging",))
        return mcmc.get_samples(), mcmc.get_extra_fields()["diverging"].sum()

    def call():
        samples, diverging = chains(jax.random.split(jax.random.key(seed), CHAINS))
        return {name: np.asarray(x) for name, x in samples.items()}, int(diverging.sum())

    return call


def nutpie(model, seed, draws):
    """On the same density, compiled by JAX, which is ready sooner than PyMC's or Stan's."""
    import functools

    import jax
    import nutpie
    from jax.flatten_util import ravel_pytree
    from numpyro.infer.util import initialize_model
    from nutpie.compiled_pyfunc import from_pyfunc

    @functools.cache
    def compiled():
        info = initialize_model(jax.random.key(seed), model, validate_grad=False)
        start, unravel = ravel_pytree(info.param_info.z)
        both = jax.jit(jax.value_and_grad(lambda u: -info.potential_fn(unravel(u))))

        def logp(u):
            value, slope = both(u)
            return float(value), np.asarray(slope)

        shapes = [np.dtype(float)], [start.shape], ["u"]
        made = from_pyfunc(len(start), lambda: logp, lambda *_: lambda u: {"u": u}, *shapes)
        return made, jax.jit(jax.vmap(jax.vmap(lambda u: info.postprocess_fn(unravel(u)))))

    def call():
        made, named = compiled()
        options = {"chains": CHAINS, "tune": WARMUP, "draws": draws, "progress_bar": False}
        trace = nutpie.sample(made, seed=seed + 1, save_warmup=False, **options)
        samples = named(trace.posterior["u"].values)
        diverging = int(trace.sample_stats["diverging"].sum())
        return {name: np.asarray(x) for name, x in samples.items()}, diverging

    return call


def peer(library, function, data, seed, draws):
    """A second run has nothing to compile. Sampling beyond a bulk ESS of 400 is not counted, and
    nor is any that would be needed to reach it."""
    import numpyro as package

    package.set_host_device_count(CHAINS)
    package.enable_x64()
    call = library(partial(function, model_functions.for_numpyro(), **data), seed, draws)
    (first, (samples, _)), (second, _) = timed(call), timed(call)
    columns = np.dstack([x.reshape(CHAINS, draws, -1) for x in samples.values()])
    least = np.nanmin([ess(column) for column in np.moveaxis(columns, 2, 0)])
    change = second * draws / (WARMUP + draws) * min(400 / least - 1, 0)
    pooled = {name: x.reshape(-1, *x.shape[2:]) for name, x in samples.items()}
    return {"seconds": first + change, "compiled": second + change, "ess": least}, pooled


def main(folder, case, library, seed, draws=DRAWS):
    if case in unseen_models.MODELS:
        function, data = unseen_models.MODELS[case], unseen_models.data(case)
    else:
        function, (data, _) = model_functions.MODELS[case], model_functions.case(Path(folder), case)
    if library == "varinf":
        result, draws = varinf(function, data, int(seed))
    else:
        result, draws = peer(globals()[library], function, data, int(seed), int(draws))
    result["moments"] = {
        f"{name}[{index}]" if draws[name].ndim > 1 else name: [column.mean(), column.std()]
        for name in draws
        for index, column in enumerate(draws[name].reshape(len(draws[name]), -1).T.astype(float))
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
