"""A table of numbers in delimited text, as people and spreadsheets save it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from .._errors import InputError
from .._memory import require_memory
from .._types import Array

_SAMPLED_LINES = 60
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "?"}
_COMPLEX = re.compile(r"\(?[-+\d.e ]*\d[ij]\)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+(e[-+]?\d+)?)?", re.IGNORECASE)


@dataclass(frozen=True)
class _Dialect:
    separator: str | None  # None is any white space
    decimal_comma: bool

    def clean(self, line: str) -> str:
        """The line without quotes or empty cells at its ends, and with decimal points."""
        if '"' in line:
            mark = "." if self.decimal_comma else "'"  # a quoted comma is not a separator
            line = re.sub(r'"([^"]*)"', lambda quoted: quoted[1].replace(",", mark), line)
        if self.decimal_comma and self.separator != ",":
            line = line.replace(",", ".")
        return line.strip(" \t" + (self.separator or ""))

    def cells(self, line: str) -> list[str]:
        return [cell.strip() for cell in self.clean(line).split(self.separator)]


def read_table(path: Path, *, one_column: bool = False) -> Array:
    """The numbers in a file, without its title, header, comments, empty rows or row labels.

    ``one_column`` says that lines such as ``1,5`` hold one number each.
    """
    sample = [line[:2000] for _, line in islice(_lines(path), _SAMPLED_LINES)]
    if not sample:
        raise InputError("the file is empty")
    if "\0" in sample[0]:
        raise InputError("the file is not UTF-8 text; save it as CSV in UTF-8")
    dialect = _choose_dialect(sample, one_column)
    width = max(len(dialect.cells(line)) for _, line in islice(_lines(path), 10))
    count = sum(1 for _ in _lines(path))
    require_memory(2 * width * count, f"reading {count} rows of {width} numbers")
    first, labelled = _find_start(path, dialect)

    def rows() -> Iterator[tuple[int, str]]:
        for number, line in _lines(path):
            if number >= first:
                row = dialect.clean(line)
                yield number, [*row.split(dialect.separator, 1), ""][1] or "?" if labelled else row

    try:
        lines = (row for _, row in rows())
        table = np.loadtxt(lines, delimiter=dialect.separator, comments=None, ndmin=2)
    except ValueError:
        raise InputError(_first_fault(rows(), dialect.separator)) from None
    return _without_axis(table.T).T


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, raw in enumerate(file, start=1):
            line = raw.replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ").strip()
            is_comment = line.startswith(("#", "%")) and not line.upper().startswith("#N/A")
            if line.strip(',;| \t"\x1a') and not is_comment:
                yield number, line


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell


def _choose_dialect(sample: list[str], one_column: bool) -> _Dialect:
    """The dialect under which most cells are numbers."""
    if one_column and sum(bool(_DECIMAL_COMMA.fullmatch(line)) for line in sample) > 2:
        candidates = [_Dialect(";", decimal_comma=True)]
    else:
        separators = (",", ";", "\t", "|", None)
        candidates = [_Dialect(s, comma) for comma in (False, True) for s in separators]

    def score(dialect: _Dialect) -> int:
        cells = [cell for line in sample for cell in dialect.cells(line)]
        # Weighed by length, so that a whole unsplit line counts for more than one bad cell.
        return sum((1 + len(cell)) * (1 if _is_number(cell) else -1) for cell in cells)

    best = max(candidates, key=score)
    if best.decimal_comma:
        splitter = r'"' if best.separator == "," else r'[;|\s"]'
        cells = (cell for line in sample for cell in re.split(splitter, line))
        with_comma = [cell for cell in cells if "," in cell and _DECIMAL_COMMA.fullmatch(cell)]
        if with_comma and all(_THOUSANDS.fullmatch(cell) for cell in with_comma):
            raise InputError(
                f"the comma in {with_comma[0]!r} may mark decimals or thousands; save the numbers "
                "with a decimal point and no thousands separator"
            )
    return best


def _find_start(path: Path, dialect: _Dialect) -> tuple[int, bool]:
    """The line on which the numbers begin, and whether each row begins with a label."""
    head = [(number, dialect.cells(line)) for number, line in islice(_lines(path), _SAMPLED_LINES)]
    last = head[-1][1]
    labels = sum(not _is_value(cells[0]) and len(cells) == len(last) for _, cells in head)
    labelled = len(last) > 1 and labels > len(head) / 2
    for index, (number, cells) in enumerate(head):
        values = cells[1:] if labelled else cells
        is_title = len(cells) != len(last) and not _is_value(cells[0])
        # A row of data with a stray word in it must be reported, not skipped as a header.
        if is_title or 2 * sum(map(_is_value, values)) <= len(values):
            continue
        following = head[index + 1][1] if index + 1 < len(head) else None
        if following is None or not _is_axis_row(cells) or _is_axis_row(following):
            return number, labelled
    if any(_COMPLEX.fullmatch(cell) for cell in last):
        raise InputError("the data are complex, and the model is real")
    raise InputError("the file holds no rows of numbers")


def _is_value(cell: str) -> bool:
    return _is_number(cell) or cell.lower() in _MISSING or bool(_COMPLEX.fullmatch(cell))


def _is_axis_row(cells: list[str]) -> bool:
    cells = cells if _is_number(cells[0]) else cells[1:]
    return all(map(_is_number, cells)) and _is_axis(np.array(cells, dtype=float))


def _is_axis(values: Array) -> bool:
    """Whether these rise in equal steps, as an index does and noisy data never do."""
    if len(values) < 3 or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    is_exact = len(values) < 6  # a few noisy values may rise nearly evenly by chance
    return bool(
        steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-9 if is_exact else 0.02, atol=0)
    )


def _without_axis(columns: Array) -> Array:
    numbered = len(columns) > 1 and _is_axis(columns[0]) and not _is_axis(columns[1])
    return columns[1:] if numbered else columns


def _first_fault(rows: Iterator[tuple[int, str]], separator: str | None) -> str:
    width = first = None
    for number, row in rows:
        cells = [cell.strip() for cell in row.split(separator)]
        for cell in cells:
            if _COMPLEX.fullmatch(cell):
                return f"line {number}: {cell!r} is complex, and the model is real"
            if cell.lower() in _MISSING:
                return f"line {number} has a missing value"
            if not _is_number(cell):
                return f"line {number}: {cell[:40]!r} is not a number"
        width, first = width or len(cells), first or number
        if len(cells) != width:
            return (
                f"the rows are ragged: line {number} has {len(cells)} values, "
                f"and line {first} has {width}"
            )
    return "the file is not a table of numbers"
