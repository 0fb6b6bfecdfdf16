"""The straight lines drawn on a page, and the cells that pdfplumber finds between them."""

import ctypes
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

SNAP = 3.0  # points; lines this close are one line, as in pdfplumber
_THICKEST = 2.5  # points; a thicker filled shape is shading, not a rule
_MOST_SEGMENTS = 50_000  # more make a map or a drawing
_MOST_CROSSINGS = 8_000  # finding the cells takes time with the square of these

Upright = Callable[[float, float], tuple[float, float]]
_Point = tuple[float, float]


class Rule(NamedTuple):
    at: float  # a horizontal rule's y, a vertical rule's x
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - SNAP <= place <= self.end + SNAP


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def ruled_cells(across: list[Rule], down: list[Rule]) -> list[list[Box]]:
    """The cells of each grid that a page's rules make."""
    # A frame or a boxed paragraph has only its two sides.
    if (
        len({round(rule.at / SNAP) for rule in across}) < 2
        or len({round(rule.at / SNAP) for rule in down}) < 3
    ):
        return []
    from pdfplumber import table

    across, down = _merged(across), _merged(down)
    if len(across) * len(down) > 100 * _MOST_CROSSINGS:
        return []
    across, down = _merged(across + _closing(down, across)), _merged(down + _closing(across, down))
    crossings = table.edges_to_intersections(_edges(across, "h") + _edges(down, "v"), SNAP, SNAP)
    if len(crossings) > _MOST_CROSSINGS:
        return []
    grids = table.cells_to_tables(table.intersections_to_cells(crossings))
    return [[Box(*cell) for cell in cells] for cells in grids]


def _edges(rules: list[Rule], orientation: str) -> list[dict[str, Any]]:
    boxes = [Box(a, at, b, at) if orientation == "h" else Box(at, a, at, b) for at, a, b in rules]
    return [
        {"x0": x0, "top": top, "x1": x1, "bottom": bottom, "orientation": orientation}
        | {"width": x1 - x0, "height": bottom - top}
        for x0, top, x1, bottom in boxes
    ]


def _merged(rules: list[Rule]) -> list[Rule]:
    from pdfplumber.table import merge_edges

    edges = merge_edges(_edges(rules, "h"), SNAP, SNAP, SNAP, SNAP)
    # Snapping leaves rounding errors, and pdfplumber compares coordinates exactly.
    return [Rule(round(e["top"], 2), e["x0"], e["x1"]) for e in edges if e["x1"] - e["x0"] > SNAP]


def _closing(rules: list[Rule], crossing: list[Rule]) -> list[Rule]:
    """The lines that a reader imagines across the loose ends of `rules`: open sides, spanning headers."""
    loose: dict[int, list[tuple[float, float]]] = {}
    for rule in rules:
        met = [other.at for other in crossing if other.reaches(rule.at) and rule.reaches(other.at)]
        for end in (rule.start, rule.end) if met else ():
            if all(abs(end - at) > SNAP for at in met):
                loose.setdefault(round(end / SNAP), []).append((end, rule.at))
    closing = []
    for ends in loose.values():
        end, places = ends[0][0], sorted(at for _, at in ends)
        passing = [rule.at for rule in rules if rule.start + SNAP < end < rule.end - SNAP]
        for place in places:
            before = max((at for at in passing if at < place), default=None)
            after = min((at for at in passing if at > place), default=None)
            if before is not None and after is not None:
                closing.append(Rule(end, before, after))
        # Two tables of one width are not joined by their open sides.
        closing += [
            Rule(end, low, high)
            for low, high in pairwise(places)
            if any(other.reaches(low) and other.reaches(high) for other in crossing)
        ]
    return closing


def read_rules(page: Any, upright: Upright) -> tuple[list[Rule], list[Rule]]:
    """The horizontal and the vertical ones. They come from PDFium, so that no page is parsed twice."""
    across: list[Rule] = []
    down: list[Rule] = []
    paths = list(_paths(page.raw, pypdfium2.PdfMatrix(), 0))
    if sum(pdfium.FPDFPath_CountSegments(path) for path, _ in paths) > _MOST_SEGMENTS:
        return across, down
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for path, matrix in paths:
        pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
        for drawn in _strokes(path):
            points = [upright(*matrix.on_point(*point)) for point in drawn]
            xs, ys = [x for x, _ in points], [y for _, y in points]
            if min(max(xs) - min(xs), max(ys) - min(ys)) <= _THICKEST:
                sides = [((min(xs), min(ys)), (max(xs), max(ys)))]
            else:
                sides = list(pairwise(points)) if stroke.value else []
            for (x0, y0), (x1, y1) in sides:
                if abs(y1 - y0) <= _THICKEST < abs(x1 - x0):
                    across.append(Rule((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
                elif abs(x1 - x0) <= _THICKEST < abs(y1 - y0):
                    down.append(Rule((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return across, down


def _paths(holder: Any, outer: Any, depth: int) -> Iterator[tuple[Any, Any]]:
    """Each path of a page, or of a form inside it, with the matrix that puts it on the page."""
    count = pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects
    get = pdfium.FPDFFormObj_GetObject if depth else pdfium.FPDFPage_GetObject
    own = pdfium.FS_MATRIX()
    for index in range(count(holder)):
        item = get(holder, index)
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM):
            pdfium.FPDFPageObj_GetMatrix(item, own)
            matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                yield item, matrix
            else:
                yield from _paths(item, matrix, depth + 1)


def _strokes(path: Any) -> Iterator[list[_Point]]:
    """The runs of straight segments in a path."""
    points: list[_Point] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield points
            points = []
        points.append((x.value, y.value))
    if len(points) > 1:
        yield points
