"""scikit-learn's conventions, without the half second that importing it takes."""

from copy import copy
from inspect import signature
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, Self

from .messages import suggest


class Estimator:
    """Settings that ``sklearn.clone`` and its searches can get and set."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        """Change some of the constructor's arguments."""
        for name in settings.keys() - self.get_params():
            raise ValueError(f"There is no setting {name!r}. {suggest(name, self.get_params())}")
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        usual = signature(type(self)).parameters
        own = {k: repr(v) for k, v in self.get_params().items()}
        changed = (f"{k}={v:.60}" for k, v in own.items() if v != repr(usual[k].default))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.base import BaseEstimator

        return BaseEstimator().__sklearn_tags__()


def unfitted(estimator: Any, **changes: Any) -> Any:
    """A new estimator with the same settings, but for some."""
    return type(estimator)(**vars(settings_of(estimator)) | changes)


def settings_of(estimator: Any) -> SimpleNamespace:
    """A snapshot, so that changing a setting afterwards cannot change what a fit reports."""
    settings = estimator.get_params(deep=False).items()
    return SimpleNamespace(**{k: copy(v) if isinstance(v, list | set) else v for k, v in settings})


def check_is_fitted(estimator: Any) -> None:
    if not hasattr(estimator, "settings_"):
        from sklearn.exceptions import NotFittedError

        raise NotFittedError(f"This {type(estimator).__name__} is not fitted yet: call fit first.")


def check_at_least(estimator: Any, **least: float) -> None:
    """Refuse a setting that is under its bound, or that is not whole though its bound is."""
    for name, bound in least.items():
        value, whole = getattr(estimator, name), isinstance(bound, int)
        if (
            not (right := isinstance(value, Integral if whole else Real))
            or not float(value) >= bound
        ):
            raise (ValueError if right else TypeError)(
                f"Expected {name} as a {'whole ' * whole}number from {bound:g} up, got {value!r}."
            )
