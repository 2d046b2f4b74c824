import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from adworlds.data.tables import read_table


@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=6),
    marks=st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]),
    positive=st.sampled_from(["{}", "${}", "{} €", "USD {}"]),
    negative=st.sampled_from(["-{}", "({})", "−{}"]),
)
def test_money_is_read_back_however_it_is_written(saved, cents, marks, positive, negative):
    amounts = [f"{abs(amount) / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    cells = [
        negative.format(positive.format(text)) if amount < 0 else positive.format(text)
        for amount, text in zip(cents, amounts, strict=True)
    ]
    path = saved(day=pd.date_range("2024-01-01", periods=len(cells)), y=cells)
    assert list(read_table(path, numbers=["y"], date="day").frame["y"]) == [amount / 100 for amount in cents]
