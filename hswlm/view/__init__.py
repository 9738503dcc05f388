"""Pages and widgets: the report, the explorer and the labeller."""
