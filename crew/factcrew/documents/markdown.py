"""Markdown: CommonMark with tables, footnotes and front matter."""

import re
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from factcrew.documents.dates import iso_date
from factcrew.documents.html import write_html
from factcrew.documents.html_notes import Notes, opening_marks
from factcrew.documents.html_tree import parse
from factcrew.documents.inline import Inline, plain
from factcrew.documents.limits import MAX_NESTING, too_deep
from factcrew.documents.markdown_blocks import admonition, closed_fence, struck_blocks
from factcrew.documents.markdown_inline import inline_text, noting_end
from factcrew.documents.marking import ListPlace, add_block, mark_notes
from factcrew.documents.model import Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import Placement, line_starts
from factcrew.documents.tables import GridCell

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=[\w\"'#\[])(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(.*)", re.MULTILINE)
# Task boxes, GitHub's alerts and the bare marks around an admonition.
_LEADING_MARKUP = re.compile(r"\[[ xX]\]\s+|\[![A-Za-z]+\]\s*|(?:!!!|:::+|\?\?\?)(?: ?\{[^\n]*)?\s*")
# kramdown's attribute lists, and the wrappers inside which it goes on reading Markdown.
_KRAMDOWN = re.compile(r"""(?:\{:[^{}]*\}|<(?:div|section|aside) [^<>]*\bmarkdown=["']?1[^<>]*>)\s*""")


class _Parser(MarkdownIt):
    def normalizeLinkText(self, link: str) -> str:
        return link


def _skip_kramdown(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if not _KRAMDOWN.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line]):
        return False
    if not silent:
        state.line = line + 1
    return True


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.block.ruler.before("html_block", "kramdown", _skip_kramdown, {"alt": ["paragraph"]})
    parser.block.ruler.before("html_block", "struck", struck_blocks)
    parser.block.ruler.at("fence", closed_fence, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.block.ruler.before("lheading", "admonition", admonition)
    # Joining would merge escapes and entities into the text around them and lose their spelling.
    parser.disable("text_join")
    for name, rule in [
        ("link", rules_inline.link),
        ("image", rules_inline.image),
        ("autolink", rules_inline.autolink),
    ]:
        parser.inline.ruler.at(name, noting_end(rule))
    parser.inline.ruler.at("backticks", noting_end(rules_inline.backtick))
    # The rule tables are built at first use, which is not safe to do from two threads.
    parser.parse("*warm*")
    return parser


def read(text: str, name: str) -> Document:
    outline = Outline()
    outline.marks = opening_marks(text)
    body = text
    if (front := _FRONT_MATTER.match(text)) and (found := _FIELD.findall(front[2])):
        fields = {key.lower(): value.strip().strip("\"'") for key, value in found}
        outline.title = plain(fields.get("title", "")).lstrip(">|-")
        dates = (iso_date(fields.get(key)) for key in ("date", "published", "pubdate", "publishdate"))
        outline.date = next(filter(None, dates), None)
        for field in _FIELD.finditer(text, *front.span(2)):
            if field[1].lower() in ("title", "subtitle", "description", "summary", "excerpt"):
                outline.leave_out(field[2].strip().strip("\"'"), "front matter", *field.span(2))
        body = "\n" * (len(line_starts(front[0])) - 1) + text[front.end() :]
    env: dict[str, object] = {}
    tokens = _parser().parse(body, env)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise too_deep(name)
    _Writer(outline, text, name, tokens, env).write()
    return outline.document(name, "markdown", text)


class _Writer:
    def __init__(
        self, outline: Outline, text: str, name: str, tokens: list[Token], env: dict[str, object]
    ) -> None:
        self._outline, self._name, self._tokens, self._env = outline, name, tokens, env
        self._text = text.replace("\x00", "\ufffd")
        self._starts = [*line_starts(text), len(text), len(text)]
        self._notes = _note_addresses(tokens)
        self._cursor = 0
        self._numbers: list[int | None] = []  # of each open list, the number of its current item
        self._cited: dict[str, int] = {}
        self._html_notes = Notes()

    def write(self) -> None:
        rows: list[list[GridCell]] = []
        notes: list[tuple[str, range]] = []
        note, note_start = "", 0
        for index, token in enumerate(self._tokens):
            line, end_line = token.map or (0, 0)
            if token.tag in ("ul", "ol", "li"):
                self._count(token)
            elif token.type == "footnote_reference_open":
                note, note_start = token.meta["label"], len(self._outline.blocks)
            elif token.type == "footnote_reference_close":
                notes.append((note, range(note_start, len(self._outline.blocks))))
            elif token.type == "unclosed_fence":
                self._outline.warnings.append(
                    f"{self._name}:{line + 1}: a code fence is never closed, so what follows was read as prose; "
                    "close it"
                )
            elif token.type == "box_title" and token.content:
                self._outline.caption(self._prose(_parser().parseInline(token.content, self._env)[0], line))
            elif token.type == "tr_open":
                rows.append([])
                self._cursor = self._starts[line]
            elif token.type == "table_close":
                self._outline.table(rows)
                rows = []
            elif token.type in ("fence", "code_block"):
                lines = token.content.removesuffix("\n").split("\n")
                numbered = enumerate(lines, line + (token.type == "fence"))
                self._outline.code_lines([(self._find(code, number), code) for number, code in numbered])
            elif token.type == "html_block":
                first = self._find(token.content.partition("\n")[0].strip(), line)
                source = self._text[first : self._starts[end_line]]
                if token.level:
                    source = re.sub(r"(?m)^[ >]+", lambda quoted: " " * len(quoted[0]), source)
                write_html(self._outline, parse(source, self._name, first), self._html_notes)
            elif token.type == "inline":
                for child in token.children or ():
                    if child.type == "footnote_ref":
                        self._cited.setdefault(child.meta["label"], self._starts[line + 1] - 1)
                tag = self._tokens[index - 1].tag
                if tag in ("td", "th"):
                    rows[-1].append(GridCell(self._cell(token, line)))
                elif tag == "p":
                    self._add(self._prose(token, line))
                else:
                    self._outline.heading(int(tag[1]), self._prose(token, line))
        mark_notes(self._outline, notes, self._cited)

    def _count(self, token: Token) -> None:
        if token.tag != "li" and token.nesting > 0:
            self._numbers.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
        elif token.tag != "li":
            self._numbers.pop()
        elif token.nesting < 0 and (number := self._numbers[-1]) is not None:
            self._numbers[-1] = number + 1

    def _add(self, content: Inline) -> None:
        if self._numbers:
            label = "" if self._numbers[-1] is None else str(self._numbers[-1])
            add_block(self._outline, "item", content, ListPlace(len(self._numbers) - 1, label))
        else:
            add_block(self._outline, "paragraph", content)

    def _find(self, piece: str, line: int) -> int:
        """Where `piece` stands on a line, after any list markers and quote marks."""
        first, last = self._starts[line], self._starts[line + 1]
        found = self._text.rfind(piece, first, last) if piece else first
        if found < 0:  # the parser turned a tab of the indentation into spaces
            found = self._text.rfind(piece.lstrip(), first, last) - (len(piece) - len(piece.lstrip()))
        return max(found, first)

    def _prose(self, token: Token, line: int) -> Inline:
        place, start = Placement(), 0
        for number, piece in enumerate(token.content.split("\n"), line):
            place.add(start + len(piece) - len(piece.lstrip()), self._find(piece.strip(), number))
            start += len(piece) + 1
        if leading := _LEADING_MARKUP.match(token.content):
            place.starts = [start - leading.end() for start in place.starts]
            rest = token.content[leading.end() :]
            token = _parser().parseInline(rest, self._env)[0]
        return inline_text(token, place, self._notes, self._outline)

    def _cell(self, token: Token, line: int) -> Inline:
        place, start = Placement(), 0
        # The parser has removed the backslash before each pipe.
        for piece in re.split(r"(?=\|)", token.content):
            found = max(self._text.find(piece, self._cursor, self._starts[line + 1]), self._cursor)
            place.add(start, found)
            start, self._cursor = start + len(piece), found + len(piece)
        return inline_text(token, place, self._notes, self._outline)


def _note_addresses(tokens: list[Token]) -> dict[str, list[str]]:
    notes: dict[str, list[str]] = {}
    label = None
    for token in tokens:
        if token.type == "footnote_reference_open":
            label = token.meta["label"]
        elif token.type == "footnote_reference_close":
            label = None
        elif token.type == "inline" and label is not None:
            links = inline_text(token, Placement([0], [0]), {}, Outline()).links()
            notes.setdefault(label, []).extend(link.url for link in links)
    return notes
