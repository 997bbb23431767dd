import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

x = np.random.default_rng(42).normal(1.2, 0.4, 10)
n, mu0, lambda0, a0, b0 = len(x), 1.0, 1.0, 2.0, 0.2
mean = (lambda0 * mu0 + x.sum()) / (lambda0 + n)
squares = np.sum((x - mean) ** 2) + lambda0 * (mean - mu0) ** 2
shape, rate = a0 + (n + 1) / 2, 50.0

for sweep in range(1, 7):
    rate = b0 + (squares + rate / shape) / 2
    tau, log_tau = shape / rate, special.digamma(shape) - np.log(rate)
    q_mu = stats.norm(mean, 1 / np.sqrt((lambda0 + n) * tau))
    q_tau = stats.gamma(shape, scale=1 / rate)
    energy = (n + 1) / 2 * (log_tau - np.log(2 * np.pi)) + np.log(lambda0) / 2
    energy += -(tau * squares + 1) / 2
    energy += a0 * np.log(b0) - special.gammaln(a0) + (a0 - 1) * log_tau - b0 * tau
    print(f"sweep {sweep}: E[tau] {tau:.3f} ELBO {energy + q_mu.entropy() + q_tau.entropy():.4f}")

mus, taus = np.meshgrid(np.linspace(0.6, 1.5, 100), np.linspace(0.5, 20, 100))
exact = stats.gamma.pdf(taus, a0 + n / 2, scale=1 / (b0 + squares / 2))
exact *= stats.norm.pdf(mus, mean, 1 / np.sqrt((lambda0 + n) * taus))
levels = exact.max() * np.array([0.1, 0.4, 0.8])
plt.contour(mus, taus, exact, levels, colors="C0")
plt.contour(mus, taus, q_mu.pdf(mus) * q_tau.pdf(taus), levels, colors="C1")
plt.xlabel("mean")
plt.ylabel("precision")
plt.show()
