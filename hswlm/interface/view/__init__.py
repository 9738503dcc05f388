"""One view of a study, which is both the HTML report and the explorer in JupyterLab."""
