import sys

from _skilltab.packages.pip import VERSION, main  # pyright: ignore[reportMissingImports]

__version__ = VERSION

if __name__ == "__main__":
    sys.exit(main())
