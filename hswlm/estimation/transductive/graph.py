"""Documents as points in a latent semantic space, and the graph of their nearest neighbours."""

from numpy import ndarray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from .neighbours import Neighbours

DIMENSIONS, NEIGHBOURS = 100, 20


class Space:
    """Latent semantic analysis of a matrix of counts, documents by features.

    Attributes
    ----------
    axes : features by dimensions.
    points : documents by dimensions. A row has unit length, or is zero for a text with no feature.
    graph : documents by documents, the cosines of neighbours. Each row is scaled to sum to one.
    """

    def __init__(self, counts: sparse.csr_array) -> None:
        size = counts.shape[0]
        self.tf_idf = TfidfTransformer(sublinear_tf=True).fit(counts)
        weighted = self.tf_idf.transform(counts)
        self.axes = randomized_svd(weighted, DIMENSIONS, n_iter=4, random_state=0)[2].T
        self.points = normalize(weighted @ self.axes)
        self._k = min(NEIGHBOURS, int(size**0.5))

        self._index = Neighbours(self.points)
        near = self._index.search(self.points, self._k + 1)
        near = near - sparse.diags_array(near.diagonal())
        self.graph = normalize(near.maximum(near.T), "l1")

    def place(self, counts: sparse.csr_array) -> ndarray:
        """The points of other texts."""
        return normalize(self.tf_idf.transform(counts) @ self.axes)

    def neighbours(self, points: ndarray) -> sparse.csr_array:
        """The rows that other points would have in the graph."""
        return normalize(self._index.search(points, self._k), "l1")
