import matplotlib.pyplot as plt
import numpy as np

plt.style.use("ggplot")
x, y = np.meshgrid(np.linspace(-2, 2, 15), np.linspace(-2, 2, 15))
figure = plt.figure()
figure.add_subplot(121, projection="3d").plot_surface(x, y, np.exp(-x * x - y * y), cmap="magma")
figure.colorbar(figure.add_subplot(122).imshow(np.abs(np.fft.fft2(x * y))))
print(np.polynomial.Polynomial.fit([0, 1, 2], [1, 3, 7], 2)(3).round(6))
plt.show()
