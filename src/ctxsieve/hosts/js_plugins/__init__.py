"""What the hosts that load a JavaScript plugin share: the forwarding shim and its protocol."""
