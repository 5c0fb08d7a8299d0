"""Retiring old tool traffic from a conversation. `policy.js` runs in the host and decides; the rest stores."""
