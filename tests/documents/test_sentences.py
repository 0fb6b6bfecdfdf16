import time

import pytest

from factcrew.documents import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["The U.S. Army met Dr. Voss and T. Okonde, e.g. at No. 5.", "They left."],
        ["Acme Inc. paid $1.2 million for version 2.3.0 of it.", "That was approx. 3 times too much."],
        ["It pulled 4.8 W.", "Under load it rose to 5 V.", "Acme says it weighs 74 g.", "The rest is 12."],
        ["Call `first(). Then` once.", "`second` is 😀 fast."],
        ['It is 5" wide.', 'It is 6" tall.'],
        [],
    ],
)
def test_cuts(sentences):
    text = " " + "  ".join(sentences) + " "
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_a_long_text_is_split_whole_and_quickly():
    text = "The fee (as stated) is $5. " * 20_000
    started = time.process_time()
    assert {text[start:end] for start, end in split_sentences(text)} == {"The fee (as stated) is $5."}
    assert time.process_time() - started < 3
