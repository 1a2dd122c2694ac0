"""A recipe says what to do, and a study does it."""
