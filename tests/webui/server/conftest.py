import pytest

from ...processes import Served


@pytest.fixture
def serve(start, tmp_path):
    def serve(*arguments, **options):
        log = tmp_path / "serve.log"
        with log.open("w") as file:
            return Served(start("serve", "--port", 0, *arguments, stderr=file, **options), log)

    return serve
