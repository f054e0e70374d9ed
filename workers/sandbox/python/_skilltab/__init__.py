"""Makes Pyodide behave as the `python` command does."""
