"""Each module here is a suite: a docstring that says what it measures, and `run(bench)`."""
