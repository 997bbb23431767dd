import matplotlib.pyplot as plt
import numpy as np
from sklearn.mixture import BayesianGaussianMixture

rng = np.random.default_rng(42)
x = np.vstack(
    [
        rng.multivariate_normal([6, 3], [[4, 1], [1, 1]], 150),
        rng.multivariate_normal([15, 7], [[9, 4], [4, 4]], 150),
        rng.multivariate_normal([28, 4.5], [[30, -6], [-6, 3]], 60),
    ]
)
priors = [("process", 0.001), ("distribution", 0.001), ("distribution", 100)]
for index, (kind, concentration) in enumerate(priors):
    model = BayesianGaussianMixture(
        n_components=8,
        weight_concentration_prior_type=f"dirichlet_{kind}",
        weight_concentration_prior=concentration,
        init_params="random_from_data",
        max_iter=1000,
        random_state=0,
    ).fit(x)
    weights = np.sort(model.weights_)[::-1]
    print(kind, concentration, weights[:3].round(3), model.n_iter_)
    plt.bar(np.arange(8) + 0.27 * index, weights, 0.27, label=f"{kind} {concentration}")
plt.ylabel("weight")
plt.legend()
plt.show()
