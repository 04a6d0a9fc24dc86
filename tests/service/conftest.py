from pathlib import Path

import pytest

from indexer import Index

from ..support import EXAMPLE_LOG
from .support import Served


@pytest.fixture
def folder(command, story):
    """The index that `command` works on, holding the story and the example log."""
    index = Index(command.index)
    index.add(story.path)
    index.add(EXAMPLE_LOG)
    return Path(command.index)


@pytest.fixture
def start(command):
    """Starts the command, and kills it after the test if it still runs."""
    started = []

    def start(*arguments, **options):
        started.append(command.start(*arguments, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


@pytest.fixture
def serve(start, tmp_path):
    def serve(*arguments, **options):
        log = tmp_path / "serve.log"
        with log.open("w") as file:
            return Served(start("serve", "--port", 0, *arguments, stderr=file, **options), log)

    return serve
