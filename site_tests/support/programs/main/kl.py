import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

z = np.linspace(-10, 45, 4001)
dz = z[1] - z[0]
p = 0.6 * stats.norm.pdf(z, 9, 2) + 0.4 * stats.norm.pdf(z, 24, 3)


def reverse(params):
    log_q = stats.norm.logpdf(z, params[0], np.exp(params[1]))
    return np.sum(np.exp(log_q) * (log_q - np.log(p))) * dz


def forward(params):
    log_q = stats.norm.logpdf(z, params[0], np.exp(params[1]))
    return np.sum(p * (np.log(p) - log_q)) * dz


plt.plot(z, p, label="p")
for objective, start in [(reverse, 5), (reverse, 15), (reverse, 28), (forward, 15)]:
    fit = optimize.minimize(objective, [start, 1.0], method="Nelder-Mead")
    m, s = fit.x[0], np.exp(fit.x[1])
    print(f"{objective.__name__} from {start}: m {m:.2f} s {s:.2f} KL {fit.fun:.3f}")
    if (objective, start) != (reverse, 15):
        plt.plot(z, stats.norm.pdf(z, m, s), label=f"{objective.__name__} from {start}")
plt.xlabel("order value")
plt.legend()
plt.show()
