"""The command line. Its modules import anything heavy inside the command that needs it."""
