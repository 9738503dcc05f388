"""Settings for every test and every notebook kernel that the tests start."""

import os
import tempfile

import pytest
from hypothesis import settings

_cache = tempfile.TemporaryDirectory(prefix="hswlm-tests-")
os.environ.update(HSWLM_QUIET="1", OPENBLAS_NUM_THREADS="1", HSWLM_CACHE=_cache.name)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure():
    import matplotlib

    matplotlib.use("agg")


def pytest_collection_modifyitems(items):
    from hswlm.corpus import nltk_data

    if not (nltk_data.available("wordnet") and nltk_data.available("reuters")):
        for item in items:
            if item.path.match("tlm_*.ipynb") or item.path.name == "label_your_own.ipynb":
                item.add_marker(pytest.mark.skip("WordNet and Reuters are missing"))
