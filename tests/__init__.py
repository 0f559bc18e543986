"""A regular package, or the `tests` package that Pgx installs would be imported in its place."""
