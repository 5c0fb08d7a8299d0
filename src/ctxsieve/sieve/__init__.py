"""Text in, shorter text out."""
