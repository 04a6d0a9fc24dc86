"""From a stack trace to the changes of its functions."""
