"""Which commits are copies of which: `claims` and `contents` gather the evidence, and `settle` joins it."""
