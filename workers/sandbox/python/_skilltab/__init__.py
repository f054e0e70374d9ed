"""Makes Pyodide behave as the `python` command does."""

OWN_FILES = "/lib/python314.zip/_skilltab/"
