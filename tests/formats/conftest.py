import pytest

from locator.errors import InputError
from locator.formats.reading import read
from tests.formats.invented import write


@pytest.fixture
def given(tmp_path_factory):
    """Reads files given as {name: content}."""
    return lambda files: read(write(tmp_path_factory.mktemp("given"), files))


@pytest.fixture
def refusal(given):
    def message(files):
        with pytest.raises(InputError) as raised:
            given(files)
        assert "\n" not in str(raised.value)
        return str(raised.value)

    return message
