import pytest

from routelake.formats.reading import read_instance
from routelake.problem.errors import InputError
from sample_files import save


@pytest.fixture
def read(tmp_path):
    """Read an instance from its text."""

    def read_(text, name="tiny.vrp", encoding="utf-8", **options):
        return read_instance(save(tmp_path, text, name, encoding), **options)

    return read_


@pytest.fixture
def refusal(read):
    """The message with which a text is refused, from the name of its file on."""

    def refusal_(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        folder, _, message = str(caught.value).partition(str(caught.value.file))
        assert not folder and caught.value.file
        return str(caught.value.file).rpartition("/")[2] + message

    return refusal_
