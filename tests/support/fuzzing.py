"""Odd values, and JSON with one of them in a random place. Every run tries the same ones."""

import copy

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

ODDITIES = [None, True, -1, 0, 1, 2, 7, 200, 1.0, 1e999, 2**64, "", "7", "9H", "out", "\udc80"]
TEXTS = st.text("019AJTthsß♥\ufe0f \n\0\ufeff\udc80", max_size=4)
VALUES = st.recursive(
    st.sampled_from(ODDITIES) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner),
    max_leaves=4,
)


def slots(data):
    """Every place in a JSON value, as a container and a key. Long lists give only their first."""
    for key in data if isinstance(data, dict) else range(min(len(data), 2)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from slots(data[key])


@st.composite
def damaged(draw, data):
    data = copy.deepcopy(data)
    container, key = list(slots(data))[draw(st.integers(0, len(list(slots(data))) - 1))]
    if draw(st.integers(0, 5)):
        container[key] = draw(VALUES)
    else:
        del container[key]
    return data
