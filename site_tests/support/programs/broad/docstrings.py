import inspect

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from sklearn.mixture import GaussianMixture

for documented in np.mean, np.add, stats.norm, stats.ttest_ind, plt.plot, GaussianMixture:
    print(len(documented.__doc__), documented.__doc__[:60])
print(inspect.getsource(np.trapezoid)[:80], inspect.signature(plt.hist))
print("covariance_type" in GaussianMixture()._repr_html_())  # It quotes the docstring.
