"""The thresholds by which the local engine cuts and judges prose. Training sets its weights; these are set here.

Retrieval's sizes, which both engines share, are at the head of research/retrieval.py.
"""

# Cutting a sentence, in words.
SHORTEST_PHRASE = 3
LONGEST_PHRASE = 30  # a longer one is cut at its likeliest joint, however unlikely that is
LONGEST_DENIAL = 10  # a longer sentence says more than that the one before is untrue
CELL_WORDS = 6  # a table's cell of so many words may be an opinion
NEIGHBOURS = 15  # rows or sentences that are searched for a row's rivals, a lead-in or a pronoun's subject

# What the judge's model is shown. Its time grows with each of these.
HEADING_WORDS = 10  # of each title or heading
STATEMENT_CHARACTERS = 700  # of a draft's sentence; a longer one is read a stretch at a time
PREMISE_CHARACTERS = 700, 900, 1000  # of one source, for a sentence of one, two, and more phrases
ROW_CELLS = 7  # of a wider row, only the cells that fit the phrase best
EMBEDDED_LINES = 10  # the sentences and rows that are best by their words are compared by meaning too
WITNESSES = 3  # the most sources that are read for one sentence
# In log-odds of deciding a phrase.
ODDS_BEHIND = 3.0  # a line is not read if it is so far below the best
SOURCE_BEHIND = 3.0, 7.0  # nor is another source; the second is for a newer one, as an amendment is terse

# Which figures are worked out for it, or put in the author's style.
NARROW_ROW = 3  # cells; in a wider row a sum is shown only if the draft names its column
WIDE_ROW = 6  # cells; from this width the same holds for a change between two years' rows
TELLING_DIGITS = 3  # a result with so many is no coincidence, so it is shown though its cells are not named
SPELLED_OUT = 12  # a count up to this is read as well in words as in digits, and stays as it is
CLOSE = 2.0  # times; a figure further than this from "over 40" is not said to be over 40
SAME_ORDER = 10.0  # times; a figure further off is not converted to the author's unit
LONGEST_SERIES = 6  # of figures to do sums on; among more, some pair gives any result by chance

# From the model's chances to verdicts. Training prints the first two, set by leaving out whole drafts.
# Both stand above what it prints, as mistakes are more common on drafts that nothing was fitted to.
SURE_TO_FLAG = 0.58  # the chance of "contradicted" from which a phrase is flagged
SURE_TO_PASS = 0.55  # the chance of "supported" from which it is confirmed
ON_THE_SUBJECT = 0.9  # below this chance of "unstated" a source is quoted, and its own figure is tried
BLAMED = 0.5  # of the blame on the worst token, from which its neighbours count as wrong words too
LEAST_DOUBT = 0.01  # that any chance leaves
BORNE_OUT = 0.6  # the chance of "supported" that a phrase needs with a fix in place
LONGEST_MEND = 12  # tokens of a quote that may take the place of the wrong words
QUOTED_SHARE = 0.25  # of a phrase's tokens must be most like a second line for that to be quoted too

# The exact checks, for both engines.
PROVEN = 0.95  # the confidence of what they find; code can still mistake what it is looking at
SHORTEST_QUOTATION = 3  # words; fewer in quotation marks are a term
ATTRIBUTION_WORDS = 6  # so few words around a quotation, besides a name, are one claim with it
ALTERED = (
    0.5,
    0.75,
)  # of its words that an altered quotation shares with one that the judge quoted, and with any other
SAME_NAME = 0.75  # of their letters that two spellings of a speaker's name share
SHORTEST_TERM = 5  # letters; shorter words are a letter apart by chance, but for a name beside the same name
TWO_LETTERS_OFF = 8  # letters from which a misspelling may be two letters off
SAME_WORDS = 0.8  # of a claim's terms that a line has, if code is to say that it speaks of the same
ANCHORS = (
    2  # terms that the local judge's quote shares with a claim, if it is near evidence or gives a safe fix
)
SILENT = 0.5  # of a claim's terms, the most that a passage of a cited source has if that does not say it
NEAR_A_SUM = 2.0  # times; a result with a unit that is further from its sum is taken for a conversion
REPEATS_COMPARED = 200  # the nearest figures of one kind that a figure is compared with, in a long draft

# Between sources.
RIVAL_BEHIND = 0.3  # a source whose chance is so far below another's does not dispute it, unless it is newer
YEARS_TO_OUTDATE = 3  # by which one account of a past event must be newer than another to replace it

# Between figures, as shares of the value.
ROUNDING = 0.04  # the most that rounding may change a figure; "1 million" is not 1.4 million
ROUNDING_IN_WORDS = 0.1  # the same for "a third" and "twice"
ABOUT = 0.06  # what "about" allows
ABOUT_A_ROUND_NUMBER = 0.15  # and allows where the figure is the nearest round one
STRETCHED = 0.25  # up to which an estimate is `imprecise` and not `contradicted`
STRETCHED_IN_WORDS = 0.5  # the same for "almost half", a looser thing to say than "almost 50%"
NEAR_A_BOUND = 0.1  # the same for a figure on the wrong side of "over" or "under"
CALENDAR = 0.03  # what the uneven lengths of months and years explain
ABOUT_A_YEAR = 5  # the years that "about 1850" allows
