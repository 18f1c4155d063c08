"""One module for each subcommand of `vss`, which it holds as `command`."""
