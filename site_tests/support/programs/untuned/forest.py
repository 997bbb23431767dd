from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

x, y = load_wine(return_X_y=True)
for model in RandomForestClassifier(20, random_state=0), make_pipeline(StandardScaler(), SVC()):
    print(cross_val_score(model, x, y, cv=3).round(3))
