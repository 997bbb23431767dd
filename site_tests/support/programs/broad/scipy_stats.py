import numpy as np
from scipy import stats

data = stats.gamma.rvs(3, size=60, random_state=0)
print(np.round(stats.gamma.fit(data), 3), np.round(stats.t.fit(data), 2), stats.norm.expect())
print(stats.kstest(data, "norm").pvalue, stats.shapiro(data).statistic, stats.ttest_1samp(data, 3))
print(stats.gaussian_kde(data)(2), stats.multivariate_normal([0, 0]).logpdf([1, 1]))
print(stats.qmc.Sobol(2, rng=0).random(2), stats.wasserstein_distance_nd([[0, 1]], [[2, 2]]))
print(stats.binom(10, 0.3).ppf(0.9), stats.Normal().cdf(1), stats.levy_stable.pdf(0.5, 1.5, 0))
print(stats.bootstrap((data,), np.mean, n_resamples=99, rng=0).standard_error)
print(stats.anderson(data, "weibull_min", method="interpolate").pvalue)
