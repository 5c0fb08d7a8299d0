"""The work behind the tools that run code and gather knowledge, shared by the server and the command line."""
