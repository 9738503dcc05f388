from .branches import plot_tree as plot_tree
from .curves import plot_learning_curves as plot_learning_curves
from .style import colours as colours
from .style import plain as plain
