"""The dataset that every model is given, and the reading of a user's file into one."""
