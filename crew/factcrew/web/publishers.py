"""Who publishes a URL, and how much that publisher's kind can be trusted."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from factcrew.runtime.urls import authority, covers, host_of
from factcrew.web.addresses import literal_address

if TYPE_CHECKING:
    from tldextract import TLDExtract

PLATFORM, ORDINARY, PRIMARY, PREFERRED = range(4)

# Labels of public suffixes, as in gov, gov.uk, go.jp and ac.nz, that only such bodies can register under.
_OFFICIAL_LABELS = {"gov", "gob", "gouv", "govt", "go", "gv", "gc", "mil", "int", "edu", "ac", "nhs", "jus"}
_PRIMARY = (
    *("europa.eu", "admin.ch", "bund.de", "canada.ca", "gouv.fr", "overheid.nl", "parliament.uk"),
    *("un.org", "imf.org", "worldbank.org", "oecd.org", "bis.org", "wto.org", "ilo.org", "iaea.org"),
    *("finra.org", "fca.org.uk", "ofcom.org.uk", "bankofengland.co.uk", "bundesbank.de", "bafin.de"),
    *("stlouisfed.org", "newyorkfed.org", "bankofcanada.ca", "rbi.org.in", "sedarplus.ca", "hkexnews.hk"),
    *("iso.org", "ietf.org", "rfc-editor.org", "w3.org"),
)
_PLATFORMS = (
    *("blogspot.com", "wordpress.com", "medium.com", "substack.com", "tumblr.com", "livejournal.com"),
    *("wixsite.com", "weebly.com", "dev.to", "hashnode.dev", "sites.google.com", "groups.google.com"),
    *("reddit.com", "quora.com", "stackexchange.com", "stackoverflow.com", "news.ycombinator.com"),
    *("facebook.com", "instagram.com", "threads.net", "x.com", "twitter.com", "bsky.app", "t.me"),
    *("linkedin.com", "tiktok.com", "youtube.com", "youtu.be", "pinterest.com", "vk.com"),
    *("fandom.com", "scribd.com", "slideshare.net", "academia.edu", "answers.com"),
)
_INFORMAL_LABELS = {"blog", "blogs", "forum", "forums", "community", "discuss"}


def site(url: str) -> str:
    """The registered domain. Each blog of a platform is a site, and so is each port of a bare address."""
    host = host_of(url)
    if "." not in host or literal_address(host):
        return authority(url) or url
    host = host.removeprefix("www.")
    parts = _suffixes()(host, include_psl_private_domains=True)
    if not parts.suffix:
        return ".".join(host.split(".")[-2:])
    return parts.top_domain_under_public_suffix or host


def standing(url: str, prefer: Iterable[str]) -> int:
    host = host_of(url)
    if covers(prefer, host):
        return PREFERRED
    if covers(_PLATFORMS, host):
        return PLATFORM
    parts = _suffixes()(host)
    # Alone, "ac" is a country's domain that anyone can buy.
    is_official = parts.suffix != "ac" and not _OFFICIAL_LABELS.isdisjoint(parts.suffix.split("."))
    kind = PRIMARY if is_official or covers(_PRIMARY, host) else ORDINARY
    return kind - (parts.subdomain.split(".")[0] in _INFORMAL_LABELS)


@cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list; by default it is downloaded.
    return TLDExtract(suffix_list_urls=(), cache_dir=None)
