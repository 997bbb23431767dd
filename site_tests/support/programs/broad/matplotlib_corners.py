import datetime
import io
from zoneinfo import ZoneInfo

import matplotlib.pyplot as plt
from matplotlib import cbook, font_manager, mathtext
from PIL import Image

plt.rcdefaults()
with plt.style.context("seaborn-v0_8-dark"):
    figure, axes = plt.subplots(2, 2)
    axes[0, 0].plot([datetime.date(2020, 1, day) for day in (1, 5, 9)], [1, 3, 2])
    axes[0, 1].violinplot([[1, 2, 2, 5]])
    axes[1, 0].imshow(plt.imread(cbook.get_sample_data("logo2.png")))
    axes[1, 1].text(0, 0, r"$\int_0^\infty \mathcal{N}$ italic", family="serif", style="italic")
for kind in "pdf", "ps", "jpg", "png":
    figure.savefig(saved := io.BytesIO(), format=kind)
    print(kind, saved.getvalue()[:4])
print(Image.open(saved).size, [label.get_text() for label in axes[0, 0].get_xticklabels()])
print(len(plt.style.available), len(plt.colormaps()), ZoneInfo.__name__)
print(font_manager.FontProperties("serif-12:bold"), mathtext.get_unicode_index(r"\mu"))
try:
    plt.rcParams["mathtext.rm"] = "sans-serif"
except ValueError as error:
    print(error)
plt.show()
