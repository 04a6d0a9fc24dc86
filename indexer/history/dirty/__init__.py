"""Links only the *dirty* rows: those whose results may differ from the last linking's. `relink` has the steps."""
