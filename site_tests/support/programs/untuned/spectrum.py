import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage, signal

time = np.arange(2000) / 500
wave = np.sin(2 * np.pi * 40 * time) + np.random.default_rng(1).normal(size=time.size)
filtered = signal.sosfiltfilt(signal.butter(4, 60, fs=500, output="sos"), wave)
frequency, power = signal.welch(ndimage.gaussian_filter1d(filtered, 1), fs=500)
print(frequency[power.argmax()].round(2))
plt.semilogy(frequency, power)
plt.title(r"$\sigma^2 / \sqrt{f}$", fontweight="bold")
plt.show()
