import importlib
import io

import numpy as np

buffer = io.BytesIO()
np.savez_compressed(buffer, a=np.arange(5))
buffer.seek(0)
print(np.load(buffer)["a"], np.loadtxt(io.StringIO("1 2\n3 4")), np.ma.masked_less([1, 5], 2).sum())
print(np.einsum("ij,jk", np.eye(2), np.ones((2, 2))), np.linalg.eigvals([[0, 1], [-1, 0]]))
print(
    np.datetime64("2020-02-28") + 2, np.char.upper(["a"]), np.unique([3, 1, 3]), np.int_().itemsize
)
np.testing.assert_allclose(np.median([1, 2, 3]), 2)
print(importlib.import_module("numpy.lib." + "recfunctions").__name__)
