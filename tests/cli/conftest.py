import pytest

from ..support import Command

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def dex(repo):
    """The command with no index named, in a subfolder of a clone."""
    repo.commit("Moor the ferry", {"old/dock.py": LINES, "build.toml": ""})
    repo.commit("Move the dock", {"old/dock.py": None, "src/dock.py": f"{LINES}ropes = 2\n"})
    repo.commit("Light the lantern", {"src/lantern.py": "wick = 1\n"})
    repo.git("checkout", "--quiet", "--force", "main")
    return Command("", cwd=repo.path / "src")
