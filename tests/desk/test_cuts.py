import re

import pytest
from docutils.core import publish_doctree
from hypothesis import given
from hypothesis import strategies as st

from desk.harness import decide, submit
from factcrew.desk.cuts import cut_changes
from factcrew.desk.shapes import Progress
from factcrew.documents import read_text
from factcrew.schema import Finding, Span


def after_cutting(marked, format="markdown"):
    """⟦This⟧ claim is cut."""
    text, cut = "", {}
    for gone, other in re.findall(r"⟦(.*?)⟧|(.)", marked, re.S):
        span = Span(text=gone, start=len(text), end=len(text := text + gone + other))
        cut |= {str(len(cut)): span} if gone else {}
    by_claim = cut_changes(read_text(text, format=format), cut)
    assert all(by_claim.values())
    for start, end, new in sorted({change for own in by_claim.values() for change in own}, reverse=True):
        text = text[:start] + new + text[end:]
    return text


@pytest.mark.parametrize(
    ("marked", "left"),
    [
        ("It carries 240 passengers, and ⟦it has a bar.⟧ So.", "It carries 240 passengers. So."),
        ("It carries 240 passengers, ⟦and it has a bar.⟧", "It carries 240 passengers."),
        ("⟦It carries 240 passengers⟧, and it has a bar.", "It has a bar."),
        ("⟦The boat carries 240 passengers⟧ and has a bar.", "The boat has a bar."),
        (
            "⟦An adult pays £14⟧, a child's ticket costs £5, and dogs go free.",
            "A child's ticket costs £5, and dogs go free.",
        ),
        ("⟦The boat, which was launched in 2015⟧, carries 240.", "The boat carries 240."),
        ("One. The boat, which is red, ⟦carries 240.⟧", "One."),
        ("One. ⟦The 40-metre boat⟧, ⟦which is red⟧, carries 240.", "One."),
        ("Rents rose in the north; ⟦but⟧ wages did not.", "Rents rose in the north; wages did not."),
        ("One.[^a] Two.[^b]\n\n[^a]: ⟦It is free.⟧\n\n[^b]: So.\n", "One. Two.[^b]\n\n[^b]: So.\n"),
        ("It is big, and `⟦a` is 2⟧.", "It is big."),
        ("One. ⟦It is free⟧, unless the driver says no.", "One."),
        ("(⟦Though it is old⟧, it is fast.)", "(It is fast.)"),
        ("It is lovely, and ⟦it has a bar⟧ [2].", "It is lovely."),
        ("The boat, ⟦launched in 2019⟧, carries 240.", "The boat carries 240."),
        ("The boat—⟦built in 2019⟧—is red.", "The boat is red."),
        ("It is big (⟦240 seats⟧) and red.", "It is big and red."),
        ("Sales were $8, ⟦up 5%⟧, driven by tea.", "Sales were $8, driven by tea."),
        ("It rose 5%, and ⟦costs fell⟧, driven by fuel.", "It rose 5%."),
        ("The mill was sold in 1902 and ⟦rebuilt in brick by its new owners.⟧", "The mill was sold in 1902."),
        ("One. ⟦The mill was sold in 1902⟧ and rebuilt in brick by its new owners.", "One."),
        ("⟦The cache is kept for a week⟧, so delete it after an upgrade.", "Delete it after an upgrade."),
        ("⟦In 1998⟧, the firm opened a second plant.", "The firm opened a second plant."),
        ("⟦In 1998, the firm opened a plant⟧ and hired 200 people.", "In 1998, the firm hired 200 people."),
        ("The fund has, ⟦since its launch in 2004⟧, paid out 61 grants.", "The fund has paid out 61 grants."),
        ("Rents rose in the north; ⟦wages did not.⟧", "Rents rose in the north."),
        ("One. ⟦Sales were $8⟧, an increase of 5%. Two.", "One. Two."),
        ("The ferry carries ⟦240 passengers⟧ daily. So.", "So."),
        ("He said “it is big, and ⟦it is red.”⟧", "He said “it is big.”"),
        ("It is big, ⟦and **it is red.**⟧ ⟦It is new.⟧ So.", "It is big. So."),
        ("One. **⟦It is free.⟧** Two.", "One. Two."),
        ("**One. ⟦It is free.⟧** Two.", "**One.** Two."),
        ("One. **⟦It is free.⟧ Two.**", "One. **Two.**"),
        (
            "One.\r\n⟦It is [free](https://a.example).⟧[^1]\r\nTwo.\r\n\r\n[^1]: So.",
            "One.\r\nTwo.\r\n\r\n[^1]: So.",
        ),
        ("> One is\n> here. ⟦Two is\n> here.⟧ Three.", "> One is\n> here. Three."),
        ("One:\n\n- Two.\n- [ ] **⟦It is free.⟧**\n- Three.\n", "One:\n\n- Two.\n- Three.\n"),
        ("One:\n\n1. ⟦It is free.⟧\n2. ⟦It is red.⟧\n\nTwo.\n", "One:\n\nTwo.\n"),
        ("⟦Sales rose 5%⟧\n===\n\nOne.", "One."),
        ("|a|b|c|\n|-|-|-|\n|x|⟦1⟧|2|\n|y|⟦3⟧|⟦4⟧|\n", "|a|b|c|\n|-|-|-|\n|x||2|\n"),
    ],
)
def test_a_cut_leaves_sound_markdown(marked, left):
    assert after_cutting(marked) == left


@pytest.mark.parametrize(
    ("marked", "left"),
    [
        ("<ul>\n  <li>⟦It is free.⟧</li>\n  <li><b>⟦It is red.⟧</b></li>\n</ul>\n<p>One.</p>", "<p>One.</p>"),
        ("<ul><li>⟦It is free.⟧<br>One.</li></ul>", "<ul><li>One.</li></ul>"),
        ("<p>One. ⟦It has 90 staff.⟧<sup><a href='#f'>1</a></sup> Two.</p>", "<p>One. Two.</p>"),
        ("<p>One. <a href='x'><b>⟦It is free.⟧</b></a> Two.</p>", "<p>One. Two.</p>"),
        ("<p>It is big, and ⟦<code>b</code> is <i>2</i>.⟧</p>", "<p>It is big.</p>"),
        (
            "<table><tr><th>a</th><th>b</th></tr><tr><td>⟦x</td><td>1⟧</td></tr><tr><td>y</td><td>2</td></tr></table>",
            "<table><tr><th>a</th><th>b</th></tr><tr><td>y</td><td>2</td></tr></table>",
        ),
    ],
)
def test_a_cut_leaves_sound_html(marked, left):
    assert after_cutting(marked, "html") == left


RST = """\
====
Up 5
====

.. note:: It costs £4.

It is big [1]_.

+-------+----+----+
| Depot | A  | B  |
+=======+====+====+
| North | 55 | 10 |
+-------+----+----+
| South | 66 | 20 |
+-------+----+----+

===== === ===
Depot A   B
===== === ===
East  77  30
West  88  40
===== === ===

.. [1] It has 9 doors.
"""


@pytest.mark.parametrize(
    ("edits", "gone", "shown"),
    [
        (
            {"Up 5": "Up by 500", "55": "about 45", "66": "6", "77": "about 7"},
            0,
            ["about 45 | 10", "about 7 | 30"],
        ),
        ({"55": "", "77": "", "40": "4,000"}, 0, ["North | | 10", "East | | 30", "88 | 4,000"]),
        (
            dict.fromkeys(["Up 5", "It costs £4.", "North", "West", "It has 9 doors."], "") | {"66": "1,066"},
            5,
            ["is big."],
        ),
    ],
)
def test_restructuredtext_keeps_its_shape(client, take, edits, gone, shown):
    attempt = take(run := submit(client, RST, "A source.", name="a.rst"))
    for name, (old, new) in enumerate(edits.items()):
        span = Span(text=old, start=RST.index(old), end=RST.index(old) + len(old))
        attempt.record(
            Progress(), Finding(id=str(name), claim=old, span=span, verdict="outdated", reasoning="So.")
        )
        decide(client, run, name, "edit", new).raise_for_status()
    text = client.get(f"{run}/corrected").text
    publish_doctree(text, settings_overrides={"halt_level": 2})
    before, after = (read_text(one, format="rst").blocks for one in (RST, text))
    assert len(after) == len(before) - gone and all(
        any(words in one.text for one in after) for words in shown
    )


def test_long_runs_of_blanks_and_dashes_do_not_hang_a_cut():
    blank, dashes = "\r\n            " * 60, "-" * 80
    left = after_cutting(f"<p>{blank}So {dashes} it is big, and ⟦it is red⟧.</p>", "html")
    assert left == f"<p>{blank}So {dashes} it is big.</p>"


_PIECES = ["the ferry", "It", "carries", "240", "and", "which is red", "in 1998", "naïve", *',;:.()“”"—-$']


@given(st.lists(st.tuples(st.sampled_from(_PIECES), st.sampled_from(["", " ", " "])), min_size=1), st.data())
def test_any_words_cut_from_any_text_are_gone_and_no_word_is_added(pieces, data):
    text = "".join(piece + gap for piece, gap in pieces)
    at = data.draw(st.integers(0, len(text)))
    left = after_cutting(f"So {text[:at]} ⟦Skerrow⟧ {text[at:]}", "text")
    words = iter(re.findall(r"\w+", f"so {text[:at]} {text[at:]}".lower()))
    assert all(word in words for word in re.findall(r"\w+", left.lower()))


_WRAPS = {
    "markdown": ["{}", "**{}**", "*{}*", "[{}](https://a.example)"],
    "html": ["{}", "<b>{}</b>", "<i>{}</i>"],
}
_BLOCKS = {"markdown": ["{}\n\n", "- {}\n\n", "> {}\n\n"], "html": ["<p>{}</p>\n", "<ul><li>{}</li></ul>"]}
_RUNS = st.lists(
    st.tuples(st.integers(0, 11), st.lists(st.booleans(), min_size=1, max_size=3)), min_size=1, max_size=3
)


@given(st.sampled_from(list(_WRAPS)), st.lists(st.tuples(st.integers(0, 5), _RUNS), min_size=1, max_size=4))
def test_any_sentences_cut_from_any_markup_leave_just_the_others(format, blocks):
    marked, left, numbers = "", [], iter(range(100))
    for kind, runs in blocks:
        own = [(wrap, [(f"Boat {next(numbers)} is red.", cut) for cut in cuts]) for wrap, cuts in runs]
        wraps, frame = _WRAPS[format], _BLOCKS[format][kind % len(_BLOCKS[format])]
        texts = ((wrap, " ".join(f"⟦{text}⟧" if cut else text for text, cut in run)) for wrap, run in own)
        marked += frame.format(" ".join(wraps[wrap % len(wraps)].format(text) for wrap, text in texts))
        left.append(" ".join(text for _, run in own for text, cut in run if not cut))
    text = after_cutting(marked + frame.format("The end."), format)
    assert [block.text for block in read_text(text, format=format).blocks] == [
        *filter(None, left),
        "The end.",
    ]
    assert not re.search(r"\*{4}|\[\]|<(\w+)>\s*</\1>|^[->] *$|  ", text, re.M)
