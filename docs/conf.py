"""Sphinx settings for ``make book``: the README, the docs, and the notebooks as they are stored."""

import inspect
import json
import re
from importlib.resources import files
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert

import hswlm
from hswlm.course.copies import without_solution

project = html_title = "hswlm"
extensions = ["myst_nb"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "notebooks/*", "data/README.md"]
exclude_patterns = [".*", "**/.ipynb_checkpoints", "build"]
html_theme = "furo"
html_show_copyright = html_show_sourcelink = False
html_additional_pages = {"index": "index.html"}
templates_path = ["templates"]
html_static_path = ["book.css", str(files("ziamath") / "fonts" / "STIXTwoMath-Regular.ttf")]
html_css_files = ["book.css"]
html_math_renderer = "mathml"  # browsers draw MathML themselves, so the book works offline
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the solution", "Hide the solution"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]


def contents(readme, guide):
    """The README's table gives the order of the manual, and the notebooks' guide that of theirs."""
    pages = re.findall(r"^\| \[.*?\]\((\S+)\.md\)", readme, re.MULTILINE)
    course = [f"notebooks/{name}" for name in re.findall(r"\]\((\w+)\.ipynb\)", guide)]
    parts = {
        "Getting started": pages[:1] + course[:3],
        "The course": pages[1:2] + course[3:],
        "The manual": pages[2:],
    }
    trees = (f":hidden:\n:caption: {name}\n\n" + "\n".join(part) for name, part in parts.items())
    return "".join(f"\n```{{toctree}}\n{tree}\n```\n" for tree in trees)


def described(name, thing, depth=3):
    """A function or class in Markdown, from its signature and docstring, and then its methods."""
    signature = inspect.signature(thing)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    text = re.sub(r"^(\w+)\n-+$", r"**\1**\n", inspect.getdoc(thing), flags=re.MULTILINE)
    text = re.sub(r"^([\w, ]+) : ", r"- `\1`: ", text, flags=re.MULTILINE)
    text = re.sub(r"^(>>> .*\n.*)", r"```\n\1\n```", text, flags=re.MULTILINE)
    yield f"{'#' * depth} `{name}`\n\n`{name.split('.')[-1]}{inspect.Signature(bare)}`\n\n{text}"
    for method, code in inspect.getmembers(thing, inspect.isroutine) if depth == 3 else []:
        if not method.startswith("_") and code.__doc__ and code.__module__.startswith("hswlm"):
            yield from described(f"{thing.__name__}.{method}", code, 4)


def reference():
    for module in hswlm, hswlm.experiments, hswlm.plots:
        yield f"## `{module.__name__}` in detail"
        for name in module.__all__:
            if callable(thing := getattr(module, name)):
                yield from described(f"{module.__name__}.{name}", thing)


def folded(cell):
    """An exercise as a student sees it, and then its solution, folded. Its check needs a kernel."""
    tags, source = cell["metadata"].get("tags", []), "".join(cell["source"])
    if "exercise" in tags:
        yield cell | {"source": without_solution(source), "id": cell["id"] + "-task"}
        solution = re.sub(r" *# SOLUTION\n", "", source)
        yield cell | {"source": solution, "metadata": {"tags": ["hide-cell"]}}
    elif "check" not in tags:
        yield cell


def prepare(app, name, source):
    if name == root_doc:
        source[0] += contents(source[0], Path(app.srcdir, "notebooks/README.md").read_text("utf-8"))
    elif name == "docs/api":
        source[0] += "\n" + "\n\n".join(reference())
    elif source[0].startswith("{"):
        notebook = json.loads(source[0])
        notebook["cells"] = [new for cell in notebook["cells"] for new in folded(cell)]
        source[0] = json.dumps(notebook)


def mathml(display):
    def visit(translator, node):
        latex = node.astext().replace(r"\tag", r"\qquad\tag").replace(r"\arg", r"\mathrm{arg}\,")
        # The font's italic theta is the curly one, which would pass for another letter.
        markup = convert(latex, display=display).replace(
            "<mi>&#x003B8;", '<mi mathvariant="normal">θ'
        )
        translator.body.append(
            f'<div class="equation">{markup}</div>' if display == "block" else markup
        )
        raise nodes.SkipNode

    return visit, None


def setup(app):
    app.connect("source-read", prepare)
    app.add_html_math_renderer("mathml", mathml("inline"), mathml("block"))
