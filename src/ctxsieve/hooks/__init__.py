"""The hook process: read the payload, decode it, pass it to the jobs and encode their reply."""
