"""What the local engine makes of tables as people publish them."""

import pytest

pytestmark = pytest.mark.slow

ACCOUNTS = """# Harlow Mills

Amounts in thousands of euros

| Item | 2031 |
|---|---|
| Sales | 61,400 |
| Rent | 2,700 |
"""
HIRE = """| Bicycle | Price |
|---|---|
| Summer | |
| Tandem | $40 |
| Tourer | $25 |
| Winter | |
| Tandem | $22 |
| Tourer | $15 |
"""
RESULTS = 'shop,profit\nBakery,"($6,300)"\nFlorist,"$2,800"\n'
HEADERLESS = "Ardle Lodge,46 rooms\nCorrow Inn,18 rooms\nTullin House,71 rooms\n"
SCHOOLS = "School,Pupils\nAshby,410\nDunmore,260\n\nSchool,Teachers\nKelling,31\nOrford,18\n"


@pytest.mark.parametrize(
    ("source", "claim", "verdict", "fix"),
    [
        (ACCOUNTS, "Harlow Mills had sales of €61.4 million in 2031.", "supported", None),
        (ACCOUNTS, "Harlow Mills paid rent of €7.2 million in 2031.", "contradicted", "€2.7 million"),
        (HIRE, "A tandem costs $22 in winter.", "supported", None),
        (HIRE, "A tandem costs $40 in winter.", "contradicted", "$22"),
        (RESULTS, "The Bakery made a profit of $6,300.", "contradicted", None),
        (RESULTS, "The Bakery made a loss of $6,300.", "supported", None),
        (RESULTS, "The Bakery made a loss of $5,100.", "contradicted", "a loss of $6,300"),
        (HEADERLESS, "Ardle Lodge has 46 rooms.", "supported", None),
        (HEADERLESS, "Corrow Inn has 46 rooms.", "contradicted", "18"),
        (HEADERLESS, "Penrith Court has 52 rooms.", "unverifiable", None),
        (SCHOOLS, "Kelling has 31 teachers.", "supported", None),
        (SCHOOLS, "Kelling has 31 pupils.", "unverifiable", None),
        (SCHOOLS, "Kelling has 300 pupils.", "unverifiable", None),
        (SCHOOLS, "Wexcombe has 300 pupils.", "unverifiable", None),
    ],
    ids=lambda value: value if value and "\n" not in value else "",
)
def test_a_value_is_judged_by_all_that_its_table_says_of_it(check, source, claim, verdict, fix):
    (finding,) = check(claim, {"table.md" if "|" in source else "table.csv": source}).findings
    assert finding.verdict == verdict
    assert fix in finding.suggested_text if fix else finding.suggested_text is None


def test_rows_are_not_added_up_because_their_names_share_a_word_with_the_draft(check):
    pumps = "model,tank\nTorrent 1,20 litres\nTorrent 2,30 litres\nTorrent Max,90 litres\n"
    draft = "# The Torrent 2\n\n| Part | Size |\n|---|---|\n| Tank | 50 litres |\n"
    (finding,) = check(draft, {"pumps.csv": pumps}).findings
    assert finding.verdict != "supported"


def test_two_phrases_each_find_their_own_cell_of_a_wide_row(check):
    crops = "apples,barley,beans,cabbages,carrots,leeks,oats,onions,pears,plums,potatoes,rye,turnips,wheat"
    acres = (
        f"farm,{crops.replace(',', ' (acres),')} (acres)\nHolloway,{','.join(map(str, range(211, 225)))}\n"
    )
    draft = "Holloway farm has 212 acres of barley, and it grows wheat on 224 acres."
    assert [one.verdict for one in check(draft, {"farms.csv": acres}).findings] == ["supported", "supported"]


def test_a_date_in_digits_is_neither_passed_nor_fixed_where_day_and_month_may_be_swapped(check):
    (finding,) = check("The mill reopened on 04/07/2031.", "The mill reopened on 07/04/2031.").findings
    assert finding.verdict != "supported"
    assert finding.suggested_text is None
