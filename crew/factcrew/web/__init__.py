"""Searches the web and reads its pages. Ranking passages and judging them happen above this package."""

from factcrew.config.web import WebSettings
from factcrew.web.client import Web
from factcrew.web.endpoints import has_search_key
from factcrew.web.model import Result, Unreadable
from factcrew.web.publishers import PREFERRED, site

__all__ = ["PREFERRED", "Result", "Unreadable", "Web", "WebSettings", "has_search_key", "site"]
