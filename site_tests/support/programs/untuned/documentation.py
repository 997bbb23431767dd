import numpy as np

help(np.mean)
