"""The desk at 100,000 cases: worklist, search, import and erasure."""
