"""A small price list with two planted bugs, for the demo."""

RATES = {"USD": 1.0, "EUR": 0.9, "KRW": 1400.0, "JPY": 150.0}


def convert(cents, currency):
    return round(cents * RATES[currency])


def bulk_discount(quantity):
    """Ten per cent off from 100 items."""
    return 0.1 if quantity > 100 else 0.0
