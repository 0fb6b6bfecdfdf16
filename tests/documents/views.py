"""Short views of a document, for assertions."""


def texts(document):
    return [block.text for block in document.blocks]


def outline(document):
    return [(block.kind, block.text) for block in document.blocks]


def rows(document):
    return [[(cell.header, cell.text) for cell in block.cells] for block in document.blocks if block.cells]


def links(document):
    return [
        (block.text[link.start : link.end], link.url) for block in document.blocks for link in block.links
    ]


def locate(document, words):
    """The arguments of `span` and `quote` for the first place where `words` stand."""
    block = next(block for block in document.blocks if words in block.text)
    start = block.text.index(words)
    return block, start, start + len(words)


def span_of(document, words):
    return document.span(*locate(document, words))
