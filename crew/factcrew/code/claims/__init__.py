"""Claims about code: in prose, option tables, examples and docstrings. Each carries probes that code can answer."""
