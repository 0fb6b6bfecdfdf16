import pytest

from factcrew.runtime.services import Fatal, Transient
from factcrew.web import Unreadable
from servers.base import Reply
from servers.wiki import RealWiki, WikiServer

FERRY = (
    "<p>The Tern Island ferry began service in 1962.</p>"
    '<ol class="references"><li>Smith, Boats of the North, 1999.</li></ol>'
)


@pytest.fixture
def wiki(serve):
    return serve(WikiServer({"Tern & Co/Ferry?": FERRY}))


def test_a_result_is_read_through_the_api_on_a_private_host(wiki, new_web):
    web = new_web()
    [result] = web.search("Tern ferry")
    assert (result.url, result.date) == (f"{wiki.url}/wiki/Tern_%26_Co/Ferry%3F", None)
    assert result.snippet.startswith("The Tern Island ferry")
    page = web.read(result.url)
    assert (page.name, page.title, page.date) == (result.url, "Tern & Co/Ferry?", None)
    assert [block.text for block in page.blocks] == [
        page.title,
        "The Tern Island ferry began service in 1962.",
    ]
    assert [request.path for request in wiki.requests] == ["/w/api.php"] * 2


def test_a_long_query_falls_back_to_its_first_words(wiki, new_web):
    web = new_web()
    assert web.search('the "Tern Island" ferry\'s -opening year OR 1,958.5')
    assert wiki.queries == ["Tern Island ferry opening year 1,958.5", "Tern Island ferry"]
    assert web.runtime.usage().searches == 1
    assert web.search("zebra quagga") == web.search("?!") == []


def test_only_pages_are_read_from_the_wikis_host(wiki, new_web):
    web = new_web()
    with pytest.raises(Unreadable, match="no such page"):
        web.read(f"{wiki.url}/wiki/Nothing")
    with pytest.raises(Unreadable, match="private"):
        web.read(f"{wiki.url}/admin")
    assert {request.path for request in wiki.requests} == {"/w/api.php"}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(429), Fatal),
        (Reply(body={"error": {"code": "maxlag"}}), Transient),
        (Reply(body="<p>Main page</p>"), Transient),
        (Reply(body={"error": {"code": "readapidenied"}}), Fatal),
        (Reply(404), Fatal),
    ],
)
def test_failures_raise(wiki, new_web, reply, kind):
    wiki.fail(reply)
    with pytest.raises(kind):
        new_web().search("ferry")


@pytest.mark.live
def test_a_real_mediawiki(serve, new_web):
    assert RealWiki.is_installed(), f"run: {RealWiki.INSTALL}"
    pages = {
        "Tern Island ferry": "The '''Tern Island ferry''' began service in 1962.<ref>Smith, 1999.</ref>\n"
        '== Fares ==\n{| class="wikitable"\n! Ticket !! Price\n|-\n| Adult || $4.50\n|}\n<references/>',
        "Café Möwe & Söhne": "This harbour restaurant seats 1,200 guests.",
        "Island boat": "#REDIRECT [[Tern Island ferry]]",
    }
    wiki, web = serve(RealWiki(pages)), new_web()

    [result] = web.search("Tern Island ferry's inaugural crossing (year) 1958")
    assert (result.title, result.date) == ("Tern Island ferry", None)
    page = web.read(result.url)
    assert (page.name, page.title) == (result.url, "Tern Island ferry")
    texts = [block.text for block in page.blocks]
    assert texts == [page.title, "The Tern Island ferry began service in 1962.", "Fares", "Adult | $4.50"]
    assert [cell.header for cell in page.blocks[-1].cells] == ["Ticket", "Price"]

    for query in ("harbour restaurant 1,200 guests", "Café Möwe capacity"):
        [result] = web.search(query)
        assert "1,200 guests" in web.read(result.url).blocks[1].text
    assert web.read(f"{wiki.url}/index.php/Island_boat").title == "Tern Island ferry"
    assert web.search("zebra quagga") == []
    for missing in ("title=Nothing", "title=Special:Version", "curid=9999", "oldid=x"):
        with pytest.raises(Unreadable):
            web.read(f"{wiki.url}/index.php?{missing}")
