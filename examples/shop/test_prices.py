import pytest
from prices import bulk_discount, convert


@pytest.mark.parametrize("quantity", range(1, 301))
def test_bulk_discount(quantity):
    assert bulk_discount(quantity) == (0.1 if quantity >= 100 else 0.0)


@pytest.mark.parametrize("currency", ["USD", "EUR", "KRW", "JPY", "GBP"])
@pytest.mark.parametrize("cents", range(100, 1300, 100))
def test_convert(cents, currency):
    assert convert(cents, currency) > 0
