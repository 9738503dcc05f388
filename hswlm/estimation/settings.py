"""An estimator's settings as they were when it was fitted."""

from copy import copy
from types import SimpleNamespace

from sklearn.base import BaseEstimator


def settings_of(estimator: BaseEstimator) -> SimpleNamespace:
    """A snapshot, so that changing a setting afterwards cannot change what a fit reports."""
    settings = estimator.get_params(deep=False).items()
    return SimpleNamespace(**{k: copy(v) if isinstance(v, list | set) else v for k, v in settings})
