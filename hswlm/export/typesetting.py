"""Tables for a paper, in LaTeX and Word, in which users' text stays text."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..plumbing.messages import one_line, progress, some

_TEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}$&#%_"}
    | {sign: f"{{{sign}}}" for sign in "[*`"}  # or they would join the command or sign before them
    | {
        sign: rf"\text{name}{{}}"
        for sign, name in zip(
            "\\^~<>|",
            ["backslash", "asciicircum", "asciitilde", "less", "greater", "bar"],
            strict=True,
        )
    }
    | {'"': r"\symbol{34}"}
)
_BEYOND_PDFLATEX = re.compile("[^\x00-\u017e\u0218-\u021b–—‘’‚“”„†•…‹›€]")
_ONE_PAGE = 42  # rows
_WIDE, _LINE = 24, 78  # characters: past which a column wraps, and across a page


class Sheet(NamedTuple):
    """Cells as text. A row of one cell, in a wider table, is a heading."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    caption: str = ""

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Sheet":
        def cell(value: object) -> str:
            if isinstance(value, float):
                return (
                    f"{value:.0f}" if value.is_integer() or abs(value) >= 1000 else f"{value:.3g}"
                )
            return one_line(value)

        cells = table.astype(object).mask(table.isna(), "").map(cell).to_numpy().tolist()
        numeric = [pd.api.types.is_any_real_numeric_dtype(kind) for kind in table.dtypes]
        return cls(list(map(one_line, table.columns)), cells, numeric)

    def lengths(self) -> list[int]:
        """The characters in each column's longest cell."""
        full = [row for row in [self.header, *self.rows] if len(row) == len(self.header)]
        return [max(map(len, column)) for column in zip(*full, strict=True)]


def write_latex(sheet: Sheet, path: Path) -> None:
    text = "\n".join(_latex(sheet)) + "\n"
    fonts = r"\usepackage[T1]{fontenc}"
    if odd := sorted(set(_BEYOND_PDFLATEX.findall(text))):
        fonts = "LuaLaTeX or XeLaTeX, with fontspec and a font for its script"
        if {"R", "AL"} & set(map(unicodedata.bidirectional, odd)):
            fonts += ", and babel set up for text from right to left"
        warnings.warn(f"pdfLaTeX lacks {some(odd)}. The table needs {fonts}.", stacklevel=2)
    packages = "booktabs" + ",longtable" * (len(sheet.rows) > _ONE_PAGE)
    path.write_text(f"% Needs \\usepackage{{{packages}}} and {fonts}.\n{text}", "utf-8")


def _latex(sheet: Sheet) -> Iterator[str]:
    def tex(text: str) -> str:
        return re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_TEX))

    def line(row: list[str]) -> str:
        if len(row) == len(sheet.header):
            return " & ".join(map(tex, row)) + r" \\"
        kind = r"p{0.85\linewidth}" if len(row[0]) > 60 else "l"
        heading = rf"\multicolumn{{{len(sheet.header)}}}{{{kind}}}{{\textbf{{{tex(row[0])}}}}}"
        return rf"\addlinespace {heading} \\*"

    wraps = [n > _WIDE for n in sheet.lengths()]
    rest = sum(n + 2 for n in sheet.lengths() if n <= _WIDE)
    wrapped = rf"p{{{max(0.97 - rest / _LINE, 0.2) / max(sum(wraps), 1):.2f}\linewidth}}"
    kinds = zip(sheet.numeric, wraps, strict=True)
    columns = "".join("r" if numeric else wrapped if wide else "l" for numeric, wide in kinds)
    caption = [rf"\caption{{{tex(sheet.caption)}}}"] * bool(sheet.caption)
    head, body = [r"\toprule", line(sheet.header), r"\midrule"], list(map(line, sheet.rows))
    long, small = len(body) > _ONE_PAGE, r"\footnotesize\setlength{\tabcolsep}{4pt}"
    if long:
        yield from [
            rf"{{{small}",
            rf"\begin{{longtable}}{{{columns}}}",
            *(rf"{c} \\" for c in caption),
        ]
        yield from [*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"]
        yield from [*body, r"\end{longtable}}"]
    else:
        yield from [r"\begin{table}", rf"\centering{small}", *caption]
        yield from [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\bottomrule"]
        yield from [r"\end{tabular}", r"\end{table}"]


def write_word(sheet: Sheet, path: Path) -> None:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Inches, Pt

    def rules(kind: str, *sides: str) -> object:
        lines = "".join(f'<w:{side} w:val="single" w:sz="8"/>' for side in sides)
        return parse_xml(f"<w:{kind} {nsdecls('w')}>{lines}</w:{kind}>")

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    normal = document.styles["Normal"]
    normal.font.size, normal.paragraph_format.space_after = Pt(9), Pt(1)
    if sheet.caption:
        document.add_paragraph(sheet.caption).paragraph_format.space_after = Pt(6)
    table = document.add_table(0, len(sheet.header))
    table.autofit, lengths = False, [min(n, 45) + 3 for n in sheet.lengths()]
    table._tbl.tblPr.insert_element_before(rules("tblBorders", "top", "bottom"), "w:tblLayout")
    for column, length in zip(table.columns, lengths, strict=True):
        column.width = Inches(6 * length / sum(lengths))
    for number, texts in enumerate(progress([sheet.header, *sheet.rows], "Rows")):
        cells, heading = (row := table.add_row()).cells, len(texts) < len(sheet.header)
        if heading:
            cells[0].merge(cells[-1])
        for cell, text, numeric in zip(cells, texts, sheet.numeric, strict=False):
            paragraph = cell.paragraphs[0]
            run = paragraph.add_run(re.sub("[\ufffe\uffff]", "", text))  # XML has no room for them
            if heading or not number:
                run.bold = paragraph.paragraph_format.keep_with_next = True
                paragraph.paragraph_format.space_before = Pt(4)
            if numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if not number:
                cell._tc.get_or_add_tcPr().append(rules("tcBorders", "bottom"))
        if not number:
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    document.save(str(path))


WRITERS = {".tex": write_latex, ".docx": write_word}
