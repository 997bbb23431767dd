import io

import numpy as np
import scipy

print(scipy.optimize.linprog([1, 2], A_ub=[[-1, -1]], b_ub=[-1]).x)
print(scipy.optimize.milp([-1], integrality=[1], bounds=(0, 2.5)).x)
print(scipy.optimize.shgo(lambda x: (x[0] - 1) ** 2, [(0, 3)]).x.round(4))
print(scipy.optimize.curve_fit(lambda x, a: a * x, [1, 2, 3], [2, 4, 6.5])[0])
print(scipy.integrate.quad(np.exp, 0, 1), scipy.interpolate.CubicSpline([0, 1, 2], [0, 1, 4])(1.5))
print(scipy.integrate.solve_ivp(lambda t, y: -y, [0, 1], [1], method="BDF").y[0, -1])
matrix = scipy.sparse.csr_array([[2.0, 1], [1, 3]])
print(scipy.sparse.linalg.spsolve(matrix, np.ones(2)), scipy.sparse.csgraph.dijkstra(matrix))
print(scipy.linalg.expm([[0, 1], [0, 0]]), scipy.fft.dct([1, 2]), scipy.constants.c)
print(scipy.spatial.ConvexHull([[0, 0], [1, 0], [0, 1]]).volume, scipy.special.roots_legendre(2))
print(scipy.cluster.hierarchy.linkage([[0], [1], [5]]), scipy.special.ellip_harm(5, 8, 1, 1, 2.5))
scipy.io.savemat(saved := io.BytesIO(), {"a": [1, 2]})
print(scipy.io.loadmat(saved)["a"])
