import pickle

from sklearn import cluster, datasets, decomposition, linear_model, manifold, metrics, neighbors
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.gaussian_process import GaussianProcessRegressor

x, y = datasets.load_iris(return_X_y=True)
print(metrics.adjusted_rand_score(y, cluster.KMeans(3, random_state=0).fit_predict(x)))
print(decomposition.PCA(2).fit(x).explained_variance_, manifold.Isomap(n_neighbors=30).fit(x))
model = pickle.loads(pickle.dumps(linear_model.LogisticRegression(max_iter=500).fit(x, y)))
print(metrics.classification_report(y, model.predict(x)))
print(neighbors.KNeighborsClassifier().fit(x, y).score(x, y), datasets.load_digits().data.shape)
print(GaussianProcessRegressor().fit(x[:9], y[:9] + 1).predict(x[10:11]))
print(TfidfVectorizer().fit_transform(["one two", "two three"]).toarray())
print(linear_model.Ridge(solver="sparse_cg").fit(x, y).coef_.round(4))
print(manifold.SpectralEmbedding(affinity="rbf", random_state=0).fit_transform(x)[0].round(4))
try:
    cluster.KMeans(-1).fit(x)
except ValueError as error:
    print(error)
