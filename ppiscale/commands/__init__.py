"""One module per subcommand, each exporting `command`. Heavy imports wait until it runs."""
