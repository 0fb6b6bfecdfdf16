"""Search and page reading through a MediaWiki's API, which needs no key."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import lxml.html

from factcrew.config.web import WebSettings
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, Service, ServiceError, Throttled, Transient
from factcrew.runtime.urls import covers, host_of, origin
from factcrew.web import api
from factcrew.web.endpoints import Endpoint
from factcrew.web.model import Page, Result, Unreadable

_WIKIMEDIA = (
    *("wikipedia.org", "wikimedia.org", "wiktionary.org", "wikibooks.org", "wikinews.org", "wikiquote.org"),
    *("wikisource.org", "wikiversity.org", "wikivoyage.org", "wikidata.org", "mediawiki.org"),
)
_ANONYMOUS_PER_MINUTE, _IDENTIFIED_PER_MINUTE = 10, 200
_MOST_WORDS = 12
_FILLERS = {
    *(
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "by",
        "did",
        "does",
        "for",
        "from",
        "how",
        "in",
        "is",
        "it",
        "not",
    ),
    *("of", "on", "or", "that", "the", "to", "was", "were", "what", "when", "which", "with"),
}
_NO_PAGE = (
    "missingtitle",
    "invalidtitle",
    "nosuchpageid",
    "nosuchrevid",
    "pagecannotexist",
    "permissiondenied",
)
_PASSING = re.compile(r"maxlag|readonly|internal_api_error|backend-error|too-busy")
_APPARATUS = ("references", "hatnote", "ambox", "noprint", "sistersitebox")


class Wiki:
    def __init__(self, endpoint: Endpoint, settings: WebSettings, runtime: Runtime, tries: int) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._article_path: str | None = None
        self._is_wikimedia = covers(_WIKIMEDIA, host_of(endpoint.url))
        per_minute = settings.wiki_per_minute
        if self._is_wikimedia and not per_minute:
            per_minute = _IDENTIFIED_PER_MINUTE if settings.contact else _ANONYMOUS_PER_MINUTE
            if not settings.contact:
                runtime.notify(
                    f"{endpoint.name} allows {per_minute} requests a minute; for {_IDENTIFIED_PER_MINUTE}, "
                    "put your email address in web.contact in settings.yaml"
                )
        at_once = 3 if self._is_wikimedia else 8
        self._service = Service(endpoint.label, runtime, tries=tries, per_minute=per_minute, at_once=at_once)

    def search(self, query: str, on_send: Callable[[], None]) -> list[Result]:
        for what, words in self._attempts(query):
            found = self._query(
                on_send,
                list="search",
                srsearch=" ".join(words),
                srwhat=what,
                srlimit=str(self._settings.results_per_search),
                srprop="snippet",
            )
            # A hit's timestamp is its last edit, which is no publication date.
            if hits := found.get("search"):
                return [self._result(hit) for hit in hits]
        return []

    def read(self, url: str) -> Page | None:
        """None if this URL on the wiki's host is not one of its pages."""
        if not (page := self._page(url)):
            return None
        options = {"prop": "text", "redirects": "1", "disableeditsection": "1", "disabletoc": "1"}
        parsed = self._ask({"action": "parse", **page, **options}, url=url)
        title = str(parsed.get("title", ""))
        article = lxml.html.fragment_fromstring(str(parsed.get("text", "")), create_parent="article")
        for name in _APPARATUS:
            for element in article.find_class(name):
                element.drop_tree()
        body = lxml.html.tostring(article, encoding="unicode")
        return Page(f"<h1>{html.escape(title)}</h1>{body}", "html", title)

    def _attempts(self, query: str) -> Iterator[tuple[str, list[str]]]:
        """Every word must match, so the last half is dropped until something does."""
        # Punctuation and capital AND, OR and NOT are operators, which differ between search engines.
        unowned = re.sub(r"['’]s\b", "", query)
        every = re.findall(r"(?:\d[.,](?=\d)|[^\s!-/:-@\[-`{-~‘’“”–—])+", unowned)
        words = [word for word in every if word.lower() not in _FILLERS] or [word.lower() for word in every]
        words = list(dict.fromkeys(words))[:_MOST_WORDS]
        count = len(words)
        while count > 1:
            yield "text", words[:count]
            count = (count + 1) // 2
        if words:
            yield "text", words[:1]
            # The database search keeps titles apart from text, and a page need not repeat its title.
            if not self._is_wikimedia:
                yield "title", words[:2]

    def _result(self, hit: dict[str, Any]) -> Result:
        title = hit["title"]
        snippet = " ".join(html.unescape(re.sub(r"<[^>]*>", "", hit.get("snippet", ""))).split())
        # The database search lists a redirect as a page of its own, which would be read as a second source.
        if redirect := re.match(r"#\w+ ?:? ?\[\[([^\]|#]+)[^\]]*\]\]", snippet):
            title, snippet = redirect[1].strip(), ""
        name = quote(title.replace(" ", "_"), safe=";@$!*(),/:")
        return Result(origin(self._endpoint.url) + self._path().replace("$1", name), title, snippet)

    def _page(self, url: str) -> dict[str, str] | None:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        for given, parameter in (("oldid", "oldid"), ("curid", "pageid"), ("title", "page")):
            if given in query:
                return {parameter: query[given]}
        for prefix in (self._path().partition("$1")[0], f"{self._folder()}/index.php/"):
            if parts.path.startswith(prefix) and parts.path != prefix:
                return {"page": unquote(parts.path.removeprefix(prefix)).replace("_", " ")}
        return None

    def _folder(self) -> str:
        return urlsplit(self._endpoint.url).path.rpartition("/")[0]

    def _path(self) -> str:
        if self._article_path is None:
            self._query()
        return self._article_path or "/wiki/$1"

    def _query(self, on_send: Callable[[], None] = lambda: None, **parameters: str) -> dict[str, Any]:
        # Asking for the article path along with a search saves a request of a small allowance.
        about = {"meta": "siteinfo"} if self._article_path is None else {}
        found = self._ask({"action": "query", **parameters, **about}, on_send)
        if about:
            self._article_path = found.get("general", {}).get("articlepath", "")
        return found

    def _ask(
        self, parameters: dict[str, str], on_send: Callable[[], None] = lambda: None, url: str | None = None
    ) -> dict[str, Any]:
        def request() -> dict[str, Any]:
            on_send()
            asked = {**parameters, "format": "json", "formatversion": "2"}
            status, body = api.send(self._endpoint, self._settings, "GET", params=asked)
            answer, error = body.get(parameters["action"]), body.get("error")
            if isinstance(answer, dict):
                return answer
            code = str(error.get("code")) if isinstance(error, dict) else ""
            if code == "search-title-disabled":
                return {}
            raise self._refusal(status, code, url)

        return self._service.call(request)

    def _refusal(self, status: int, code: str, url: str | None) -> ServiceError:
        label = self._endpoint.label
        if url and (code in _NO_PAGE or code == "badinteger"):
            return Unreadable(f"{url}: the wiki has no such page")
        if status in (401, 403) or code == "readapidenied":
            return Fatal(
                f"{label} refuses to be read without a login; set web.contact, or name an open wiki in "
                "FACTCREW_WIKI_URL, or set SERPER_API_KEY"
            )
        if code == "ratelimited":
            return Throttled(f"{label} is limiting the rate of requests")
        if not code:
            kind = Transient if status == 200 else Fatal  # A 200 may be a proxy's passing notice.
            return kind(f"{label} did not answer as a MediaWiki; check that FACTCREW_WIKI_URL is its api.php")
        return (Transient if _PASSING.search(code) else ServiceError)(
            f"{label} answered with the error {code}"
        )
