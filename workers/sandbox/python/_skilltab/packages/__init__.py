"""Packages from an index. The page decides, downloads and checks; this side only asks."""
