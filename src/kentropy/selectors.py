"""The two jobs as scikit-learn estimators, which select rows rather than columns."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    MetaEstimatorMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils import Tags, _safe_indexing, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.inputs import default_kernel
from kentropy.api.scores import cross_entropy
from kentropy.api.selection import Selection
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.euclidean import EuclideanKernel
from kentropy.kernels.metrics import RowKernel
from kentropy.kernels.precomputed import Precomputed
from kentropy.kernels.registry import kind_of, make_kernel
from kentropy.kernels.sparse import is_sparse
from kentropy.kernels.summary import Summary
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.frames import is_frame


class _RowSelector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    def __init__(
        self,
        n: int | float = 3,
        *,
        kernel: Any = None,
        method: str = "auto",
        quotas: Any = None,
        time_limit: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n = n
        self.kernel = kernel
        self.method = method
        self.quotas = quotas
        self.time_limit = time_limit
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        parameters: dict[str, Any] = super().get_params(deep)
        if deep and isinstance(self.kernel, Kernel):
            parameters["kernel__scale"] = self.kernel.scale
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """`kernel__scale` gives the selector a copy of its kernel, or else Laplace, at that scale."""
        scale = parameters.pop("kernel__scale", ...)
        super().set_params(**parameters)
        if scale is not ...:
            if self._kind == "matrix" or (callable(self.kernel) and not isinstance(self.kernel, Kernel)):
                raise InputError(f"kernel__scale needs a kernel such as Laplace(), not {self.kernel!r}")
            kernel = self.kernel if isinstance(self.kernel, Kernel) else make_kernel(self.kernel or "laplace")
            self.kernel = kernel.with_scale(scale)
        return self

    def fit_resample(self, X: Any, y: Any = None, **parameters: Any) -> Any:
        """Fit, and return the chosen rows of X, and those of y if it is given, in the order of `indices_`."""
        check_consistent_length(X, y)
        rows = self.fit(X, y, **parameters).indices_
        return _rows(X, rows) if y is None else (_rows(X, rows), _rows(y, rows))

    def get_support(self, indices: bool = False) -> Any:
        """A mask over the rows that were fitted, or the chosen rows' positions."""
        check_is_fitted(self)
        return self.indices_.copy() if indices else np.isin(np.arange(self.n_samples_fit_), self.indices_)

    def transform(self, X: Any) -> Floats:
        """Each row's distance to each chosen row."""
        rows, chosen = self._spaces(X)
        return rows.distances(chosen)

    def predict(self, X: Any) -> Indices:
        """For each row, the place in `indices_` of the nearest chosen row."""
        rows, chosen = self._spaces(X)
        return rows.nearest(chosen)[0]

    def _select(self, job: Any, X: Any, **per_row: Any) -> Self:
        X = self._validated(X, reset=True)
        self.n_samples_fit_ = X.shape[0] if hasattr(X, "shape") else len(X)
        if isinstance(self.n, Integral) and self.n > self.n_samples_fit_:
            raise InputError(f"cannot choose n={self.n} rows from n_samples={self.n_samples_fit_}")
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        settings = self.get_params(deep=False)
        del settings["random_state"]
        selection: Selection = job(X, seed=seed, **settings, **per_row)
        # Heaviest first, so that the output's columns do not depend on the order of the rows.
        order = np.argsort(-selection.weights, kind="stable")
        self.selection_, self.kernel_ = selection, selection.kernel
        self.indices_, self.weights_ = selection.indices[order], selection.weights[order]
        self._chosen: Any = self.indices_ if self._kind == "matrix" else _rows(X, self.indices_)
        self._n_features_out = len(order)
        return self

    @property
    def _kind(self) -> str | None:
        return kind_of(self.kernel) if isinstance(self.kernel, str) else None

    def _validated(self, X: Any, reset: bool) -> Any:
        """Numeric arrays are checked as scikit-learn checks them; frames and other objects by the kernel."""
        if self._kind == "matrix":
            return validate_data(self, X, reset=reset, ensure_all_finite=False)
        kernel = default_kernel(X) if self.kernel is None else self.kernel
        numeric = type(kernel) is Cosine or isinstance(kernel, EuclideanKernel | Summary | RowKernel)
        if not (numeric or self._kind in ("table", "embeddings")):
            return X
        fitted_on_frame = is_frame(X if reset else self._chosen)
        X = validate_data(
            self, X, reset=reset, skip_check_array=fitted_on_frame and is_frame(X), accept_sparse="csr"
        )
        if fitted_on_frame and not is_frame(X):
            from pandas import DataFrame

            return DataFrame(X, columns=list(self._chosen.columns))
        return X

    def _spaces(self, X: Any) -> tuple[Space, Space]:
        check_is_fitted(self)
        rows, chosen, kernel = self._beside_chosen(X)
        return kernel.spaces(rows, chosen)

    def _beside_chosen(self, X: Any) -> tuple[Any, Any, Kernel]:
        """New rows, the chosen ones, and the kernel between them.

        With a matrix, X has a column for each row that was fitted. No method needs X's pairs with itself.
        """
        X = self._validated(X, reset=False)
        if self._kind != "matrix":
            return X, self._chosen, self.kernel_
        new, count, is_similarity = len(X), len(self.indices_), isinstance(self.kernel_, Precomputed)
        among = self.selection_.space.take(self.indices_)
        matrix = np.zeros((new + count,) * 2)
        matrix[:new, new:] = X[:, self.indices_]
        matrix += matrix.T
        matrix[new:, new:] = self.kernel_.block(among, among) if is_similarity else among.distances(among)
        np.fill_diagonal(matrix, float(is_similarity))
        return np.arange(new), new + np.arange(count), make_kernel(self.kernel, self.kernel_.scale, matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._kind == "matrix"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags


class DiverseSelector(_RowSelector):
    """`kentropy.diverse` as a scikit-learn estimator. Arguments with one value a row go to `fit`.

    Fitting sets `indices_` and `weights_`, the whole result `selection_`, and its `kernel_`.
    """

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        keep: Any = None,
        groups: Any = None,
        quality: Any = None,
        unlike: Any = None,
        units: Any = None,
    ) -> Self:
        return self._select(diverse, X, keep=keep, groups=groups, quality=quality, unlike=unlike, units=units)


class CoresetSelector(_RowSelector):
    """`kentropy.coreset` as a scikit-learn estimator. Arguments with one value a row go to `fit`.

    Fitting sets `indices_` and `weights_`, heaviest first, the whole result `selection_`, and its `kernel_`.
    """

    def __init__(
        self,
        n: int | float = 3,
        *,
        kernel: Any = None,
        method: str = "auto",
        quotas: Any = None,
        time_limit: float | None = None,
        random_state: Any = 0,
        purpose: str = "summary",
        equal_weights: bool = False,
    ) -> None:
        super().__init__(
            n, kernel=kernel, method=method, quotas=quotas, time_limit=time_limit, random_state=random_state
        )
        self.purpose = purpose
        self.equal_weights = equal_weights

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        keep: Any = None,
        groups: Any = None,
        units: Any = None,
    ) -> Self:
        return self._select(coreset, X, sample_weight=sample_weight, keep=keep, groups=groups, units=units)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """−C_K from these rows to the coreset. Higher is better, under one kernel and scale."""
        check_is_fitted(self)
        X, chosen, kernel = self._beside_chosen(X)
        return -cross_entropy(X, chosen, kernel=kernel, x_weights=sample_weight, y_weights=self.weights_)


class Resampler(MetaEstimatorMixin, BaseEstimator):
    """A selector as a step of imbalanced-learn's pipeline, which takes no step that can also `transform`.

    scikit-learn's pipeline takes no step that cannot, so one object cannot serve both.
    If the selector has `quotas`, the classes are its groups. Fitting sets `selector_`.
    """

    def __init__(self, selector: _RowSelector) -> None:
        self.selector = selector

    def fit_resample(self, X: Any, y: Any = None, **parameters: Any) -> Any:
        self.selector_ = clone(self.selector)
        classes = {} if self.selector.quotas is None else {"groups": y}
        return self.selector_.fit_resample(X, y, **classes | parameters)

    def fit(self, X: Any, y: Any = None, **parameters: Any) -> Self:
        self.fit_resample(X, y, **parameters)
        return self


def _rows(objects: Any, rows: Indices) -> Any:
    return objects.tocsr()[rows] if is_sparse(objects) else _safe_indexing(objects, rows)
