"""What the fixtures in conftest.py are made of, and helpers that several test files share."""

import pytest

# A failed check in these then shows its values, as one in a test file does.
pytest.register_assert_rewrite("support.mix", "support.recording", "support.storefront")
