"""The sweep as a scikit-learn classifier, and any ranker as a scikit-learn transformer."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .analysis.defaults import control_class, metric_for, positive_class
from .analysis.experiment import matrix_of, plan_on
from .analysis.methods import Methods, Names
from .api import sweep
from .data.arrays import as_dataset, has_gene_names
from .data.dataset import Dataset, clean_column, clean_labels, distinct_names
from .data.frames import is_frame
from .data.splits import Splits
from .data.study import GeneNames, prepare
from .data.values import as_numbers
from .devices import Device, open_device
from .execution.dispatcher import Dispatcher
from .execution.evaluation import Plan
from .support.checks import whole_number
from .support.errors import InputError

NUMBERS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
TIE_BREAK = 1e-8  # added to the winner's score, so that the highest score is always the predicted class


def _class_names(classes: NDArray[Any]) -> NDArray[np.object_]:
    """A sweep merges "A" with "a" and drops "NA", as suits a file. Such labels are numbered, to stay classes."""
    names = clean_labels(classes.tolist())[0]
    if len(set(names) - {None}) < len(classes):
        names = clean_labels(f"{label} (class {number})" for number, label in enumerate(classes))[0]
    return names


def _by_position(values: Any) -> Any:
    return values.to_numpy() if hasattr(values, "to_numpy") else values


def _text_blanked(X: Any) -> Any:
    """A DataFrame's text, such as a patient's id, guides the sweep, but scikit-learn's checks take only numbers."""
    if not is_frame(X):
        return X
    text = [name for name in X.select_dtypes(exclude=["number", "bool"]) if as_numbers(clean_column(X[name])) is None]
    blanked = X.copy() if text else X
    for name in text:
        blanked[name] = np.nan
    return blanked


def _places(X: Any, genes: list[str]) -> NDArray[np.intp]:
    """Where X has each of the genes: a DataFrame's other columns, such as an age, were set aside."""
    if not has_gene_names(X):
        return np.arange(len(genes))
    place = {name: column for column, name in enumerate(distinct_names(X.columns))}
    return np.array([place[gene] for gene in genes])


class _GeneEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _training_data(self, X: Any, y: Any) -> tuple[Dataset, NDArray[Any]]:
        """The labelled data, and y's distinct values."""
        values, y = validate_data(self, _text_blanked(X), y, ensure_min_samples=2, **NUMBERS)
        check_classification_targets(y)
        classes, numbers = np.unique(y, return_inverse=True)
        return replace(as_dataset(X if has_gene_names(X) else values), y=_class_names(classes)[numbers]), classes


class FewGenesClassifier(ClassifierMixin, _GeneEstimator):
    """Sweeps, applies the rule, and refits the chosen panel on all the training samples.

    Args:
        preset, panel_size, positive, sensitivity, include, exclude, reference_genes: as in `sweep`.
        rankers, classifiers, control, sizes, splits, seed, metric, rule, price, points, device: as in `sweep`.
        value_transform: `sweep`'s `transform`. scikit-learn takes anything with a `transform` for a transformer.

    Attributes:
        classes_: the distinct values of y, sorted.
        genes_: the names of the panel's genes, best first.
        panel_: the fitted `Panel`.
        result_: the sweep's `Result`.

    Example:
        >>> model = FewGenesClassifier(sizes=20).fit(X, y)
        >>> model.genes_, model.predict(new_samples)
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        panel_size: int | None = None,
        positive: Any = None,
        sensitivity: float | None = None,
        include: GeneNames = None,
        exclude: GeneNames = None,
        value_transform: str | None = None,
        reference_genes: GeneNames = None,
        rankers: Names = None,
        classifiers: Names = None,
        control: Any = None,
        sizes: int | Iterable[int] | None = None,
        splits: int | Iterable[Iterable[int]] | None = None,
        seed: int = 0,
        metric: str | None = None,
        rule: str | None = None,
        price: float | None = None,
        points: float = 1.0,
        device: str | Device = "auto",
    ) -> None:
        self.preset = preset
        self.panel_size = panel_size
        self.positive = positive
        self.sensitivity = sensitivity
        self.include = include
        self.exclude = exclude
        self.value_transform = value_transform
        self.reference_genes = reference_genes
        self.rankers = rankers
        self.classifiers = classifiers
        self.control = control
        self.sizes = sizes
        self.splits = splits
        self.seed = seed
        self.metric = metric
        self.rule = rule
        self.price = price
        self.points = points
        self.device = device

    def fit(self, X: Any, y: Any, groups: Any = None, batch: Any = None) -> Self:
        """Choose and fit a panel on X and y. `groups` and `batch` are as in `sweep`, but go by position."""
        data, self.classes_ = self._training_data(X, y)
        settings = self.get_params(deep=False)
        settings["transform"] = settings.pop("value_transform")
        self.result_ = sweep(data, groups=_by_position(groups), batch=_by_position(batch), **settings)
        self.panel_ = self.result_.panel()
        self.genes_ = self.panel_.genes
        self._gene_places = _places(X, self.result_.experiment.study.data.genes)
        self.result_.experiment.dispatcher.release()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """One of `classes_` for each sample of X. Under a balanced metric it may not be the most probable one."""
        winners = self._scores(X).argmax(1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """[sample of X, class], in the order of `classes_`, calibrated on the sweep's held-out predictions."""
        values = self._genes_of(X)
        return self.panel_.predict_proba(values, check_scale=False)[:, self._columns()]

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """[sample of X, class], or for two classes the second's lead over the first. These are not probabilities."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _scores(self, X: Any) -> NDArray[np.float64]:
        """In the order of `classes_`. The scale check is off: one odd fold must not abort a cross-validation."""
        values = self._genes_of(X)
        predicted, scores = self.panel_.classify(values, check_scale=False)
        return scores[:, self._columns()] + TIE_BREAK * (predicted[:, None] == _class_names(self.classes_))

    def _genes_of(self, X: Any) -> Any:
        check_is_fitted(self, "panel_")
        values = validate_data(self, _text_blanked(X), reset=False, **NUMBERS)
        return values if np.array_equal(self._gene_places, range(values.shape[1])) else values[:, self._gene_places]

    def _columns(self) -> list[int]:
        """Where the panel has each of `classes_`."""
        return [self.panel_.classes.index(name) for name in _class_names(self.classes_)]


class GeneSelector(SelectorMixin, _GeneEstimator):
    """Keeps a ranker's best `k` genes, in their original order and with their original values.

    Args:
        ranker: one name or estimator, as `sweep` takes them.
        k: the most genes to keep. FCBF, for one, often keeps fewer.
        value_transform: `sweep`'s `transform`. It applies only to the values that are ranked.
        seed, device, control: as in `sweep`.

    Attributes:
        ranking_: the kept columns of X, best first.

    Example:
        >>> make_pipeline(GeneSelector("relieff", 10), LogisticRegression()).fit(X, y)
    """

    def __init__(
        self,
        ranker: Any = "relieff",
        k: int = 10,
        *,
        seed: int = 0,
        device: str | Device = "auto",
        value_transform: str | None = None,
        control: Any = None,
    ) -> None:
        self.ranker = ranker
        self.k = k
        self.seed = seed
        self.device = device
        self.value_transform = value_transform
        self.control = control

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the genes of X, samples x genes, by the classes in y."""
        methods, size = Methods([self.ranker], None), whole_number("k", self.k, 1)
        study = prepare(self._training_data(X, y)[0], None, None, None, None, self.value_transform)
        methods.suit(study)
        plan = Plan(
            methods=methods.pairs,
            sizes=(size,),
            classes=len(study.classes),
            even_odds=metric_for(study) != "accuracy",
            seed=whole_number("The seed", self.seed, 0),
            control=control_class(self.control, study.classes, positive_class(None, study.classes)),
            estimators=tuple(methods.estimators.items()),
        )
        if len(plan.rankers) != 1:
            raise InputError(f"GeneSelector takes one ranker, not {self.ranker!r}.")
        dispatcher = Dispatcher(matrix_of(study), open_device(self.device))
        genes = dispatcher.rankings(Splits.whole(study.labels), plan.rankers[0], plan_on(study, plan))[0]
        self.ranking_ = _places(X, study.data.genes)[study.columns[genes[genes >= 0]]]
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "ranking_")
        return np.isin(np.arange(self.n_features_in_), self.ranking_)
