"""Running code, indexing, fetching and searching on request. The server and the command line share it."""
