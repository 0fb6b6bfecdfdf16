"""An ordinary web site."""

from html import escape

from servers.base import Reply, Server


def article(title, *paragraphs, date=None):
    """A page with the usual furniture. A paragraph that starts with "<" is taken as HTML."""
    body = "".join(text if text.startswith("<") else f"<p>{escape(text)}</p>" for text in paragraphs)
    published = f'<meta property="article:published_time" content="{date}">' if date else ""
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{published}</head><body>"
        '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
        f"<article><h1>{escape(title)}</h1>{body}</article><footer>All rights reserved.</footer></body></html>"
    )


class SiteServer(Server):
    """`pages` maps a path to HTML, bytes, a `Reply`, or a function from the request to a `Reply`."""

    def __init__(self, pages=None):
        super().__init__()
        self.pages = dict(pages or {})

    @property
    def host(self):
        """The entry for FACTCREW_ALLOW_HOSTS."""
        return f"127.0.0.1:{self.port}"

    @property
    def environment(self):
        return {"FACTCREW_ALLOW_HOSTS": self.host}

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def add(self, path, page):
        self.pages[path] = page
        return self.url + path

    def redirect(self, path, location, status=302):
        return self.add(path, Reply(status, headers={"Location": location}))

    def handle(self, request):
        page = self.pages.get(request.path, Reply(404, "Not found"))
        if callable(page):
            return page(request)
        return page if isinstance(page, Reply) else Reply(body=page)
