"""The `hb` command, one file to a subcommand. Each imports what it needs when it runs."""
