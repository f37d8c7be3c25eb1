"""What the fixtures in conftest.py are made of, and helpers that several test files share."""
