"""The `behavior-pomdp` command, one subcommand a file."""
