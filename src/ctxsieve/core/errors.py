"""Failures that a person or a model can act on."""


class CtxError(Exception):
    """An expected failure. The message names the cause and, where there is one, the fix."""


class StoreError(CtxError):
    """The store cannot take or give data just now."""


class NewerFormatError(StoreError):
    """A later release wrote this file, so this one leaves it alone."""
