"""Classifiers: each maps a chunk's rankings to class scores at every panel size."""

from .base import Classifier
from .knn import Knn
from .naive_bayes import NaiveBayes
from .svm import LinearSvm

CLASSIFIERS: dict[str, Classifier] = {
    "knn": Knn(),
    "naive-bayes": NaiveBayes(),
    "svm": LinearSvm(),
}
