import subprocess
import sys

import pytest
from pydantic import ValidationError

from factcrew.errors import ConfigError
from factcrew.web import WebSettings, has_search_key, site


@pytest.mark.parametrize("entry", ["x.com", "https://www.X.com/", "*.x.com", ".x.com", " x.com. ", "com"])
def test_an_entry_covers_its_domain_and_subdomains(entry):
    settings = WebSettings(block=[entry])
    assert not settings.permits("https://x.com/a")
    assert not settings.permits("http://News.X.com.:8080/a")
    assert settings.permits("https://x.com.example.org/x.com")


def test_an_entry_matches_whole_labels_and_block_beats_allow_only():
    settings = WebSettings(allow_only=["x.com", ".gov.uk"], block=["ads.x.com"])
    assert settings.permits("https://www.gov.uk/")
    assert not settings.permits("https://netflix.com/")
    assert not settings.permits("https://ads.x.com/")


@pytest.mark.parametrize(
    "wrong",
    [{"block": [""]}, {"prefer": ["a.com, b.com"]}, {"blok": []}, {"contact": "a\nb"}, {"max_page_mb": 0}],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(ValidationError):
        WebSettings(**wrong)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("https://www.bbc.co.uk/a", "http://news.bbc.co.uk/b", True),
        ("https://en.wikipedia.org/", "https://de.wikipedia.org/", True),
        ("https://www.bank.example/", "https://help.bank.example/", True),
        ("https://bbc.co.uk/", "https://itv.co.uk/", False),
        ("https://ann.github.io/", "https://bob.github.io/", False),
        ("https://one.example/", "https://two.example/", False),
        ("http://127.0.0.1:8001/", "http://127.0.0.1:8002/", False),
    ],
)
def test_site_names_the_publisher(one, other, is_same):
    assert (site(one) == site(other)) is is_same


def test_standing(new_web):
    web = new_web(prefer=["issuer.medium.com"])
    expected = {
        3: ["issuer.medium.com"],
        2: ["www.sec.gov", "www.gov.uk", "mof.go.jp", "ox.ac.uk", "who.int", "ecb.europa.eu"],
        1: ["example.com", "gov.example.com", "abc.go.com", "anyone.ac", "blogs.ox.ac.uk"],
        0: ["old.reddit.com", "ann.blogspot.com", "forum.example.com"],
    }
    for standing, hosts in expected.items():
        assert {host: web.standing(f"https://{host}/") for host in hosts} == dict.fromkeys(hosts, standing)


def test_services_follow_the_environment(new_web, monkeypatch):
    assert (has_search_key(WebSettings()), new_web().services) == (False, ["Wikipedia (en.wikipedia.org)"])
    monkeypatch.setenv("FIRECRAWL_API_URL", "http://me:hidden@localhost:3002/")
    assert (has_search_key(WebSettings()), new_web().services) == (True, ["Firecrawl (localhost:3002)"])
    monkeypatch.setenv("SERPER_API_KEY", "some-key")
    assert new_web().services == ["Serper (google.serper.dev)", "Firecrawl (localhost:3002)"]


@pytest.mark.parametrize(
    ("name", "value"), [("FACTCREW_WIKI_URL", "wiki/api.php"), ("SERPER_API_KEY", "ab\ncd")]
)
def test_a_malformed_variable_is_named_and_not_quoted(new_web, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ConfigError, match=name) as raised:
        new_web().search("fee")
    assert value not in str(raised.value)


def test_importing_loads_no_client():
    code = "import sys, factcrew.web; print({'requests', 'firecrawl', 'trafilatura'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
