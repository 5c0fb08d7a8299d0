"""From a URL to markdown."""
