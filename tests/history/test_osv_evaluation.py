"""The evaluation of ranges, held against the schema's own rule, and the order of each ecosystem's versions."""

import operator
import random
import subprocess
import sys
from itertools import combinations

import pytest

from indexer.history.flaws.evaluation import Range
from indexer.history.flaws.ordering import order_of, version_in


def is_vulnerable(at, events):
    """Walks through the sorted events as the schema does. Versions are numbers here."""
    limits = [value for name, value in events if name == "limit"]
    if limits and not any(value == "*" or at < int(value) for value in limits):
        return False
    vulnerable = False
    for value, name in sorted((int(value), name) for name, value in events if name != "limit"):
        if name == "introduced" and at >= value:
            vulnerable = True
        elif (name == "fixed" and at >= value) or (name == "last_affected" and at > value):
            vulnerable = False
    return vulnerable


def random_events(chance):
    """The schema leaves the order of equal versions open. These sort by name: fixed, introduced, last_affected."""
    end = chance.choice(["fixed", "last_affected"])
    events = [("introduced", str(chance.choice([0, chance.randint(1, 12)])))]
    events += [(chance.choice(["introduced", end]), str(chance.randint(1, 12))) for _ in range(chance.randint(0, 6))]
    events += [("limit", chance.choice(["*", "4", "7", "11"])) for _ in range(chance.choice([0, 0, 1, 2]))]
    chance.shuffle(events)
    return events


@pytest.mark.parametrize("seed", range(5))
def test_random_events_give_what_the_schema_gives(seed):
    chance = random.Random(seed)
    for _ in range(400):
        events = random_events(chance)
        evaluated = Range.of(events, int, operator.le)
        for at in range(1, 14):
            assert (evaluated.status(at) == "affected") == is_vulnerable(at, events), (events, at)


@pytest.mark.parametrize(
    ("events", "statuses"),
    [
        (
            [("introduced", "ab"), ("fixed", "abc")],
            {"a": "before", "ab": "affected", "abx": "affected", "abcx": "fixed"},
        ),
        ([("introduced", "a"), ("limit", "abc")], {"ab": "affected", "abx": None, "abc": "fixed"}),
        ([("introduced", "0"), ("fixed", "ax"), ("introduced", "ab")], {"ax": "fixed", "abx": "affected"}),
    ],
)
def test_commits_on_several_branches(events, statuses):
    """A commit is spelled as the set of all that it contains."""
    evaluated = Range.of(events, frozenset, operator.le)
    assert {commit: evaluated.status(frozenset(commit)) for commit in statuses} == statuses


@pytest.mark.parametrize(
    ("ecosystem", "ascending"),
    [
        ("crates.io", "0.0.0-0 1.1.0-0 1.1.0-alpha 1.1.0-alpha.2 1.1.0-alpha.10 1.1.0-dev 1.1.0-x 1.1.0 1.10.0"),
        ("Go", "1.2.3 1.2.4-0.20990101000000-0123456789ab 1.2.4-rc.1 1.2.4-rc.1.0.20990101000000-0123456789ab 1.2.4"),
        ("PyPI", "1.0.dev1 1.0a1 1.0rc1 1.0 1.0.post1 1.0.1 2020.1 1!0.1"),
        ("Maven", "1.0-M1 1.0-RC1 1.0-SNAPSHOT 1.0.Final 1.0-sp1 1.0.0.1"),
        ("RubyGems", "1.0.0.beta1 1.0.0.pre 1.0.0 1.0.0.1"),
        ("NuGet", "1.0.0-Preview 1.0.0-rc 1.0 1.0.0.1"),
        ("Packagist", "1.0.0-beta1 1.0.0 1.0.0-p1"),
        ("npm", "1.1.1 1.1.1w 1.1.2 1.1.2.1 1.1.2.10"),
    ],
)
def test_each_ecosystem_has_its_order(ecosystem, ascending):
    is_at_most = order_of(ecosystem, is_semver=False)
    for lower, higher in combinations(ascending.split(), 2):
        assert is_at_most(lower, higher) and not is_at_most(higher, lower), (lower, higher)


def test_a_build_is_its_version():
    is_at_most = order_of("", is_semver=True)
    assert is_at_most("2.0.0+incompatible", "2.0.0") and is_at_most("2.0.0", "2.0.0+incompatible")


@pytest.mark.parametrize("ecosystem", ["Go", "PyPI", "Maven", "RubyGems", "NuGet"])
def test_any_two_texts_have_an_order(ecosystem):
    chance, is_at_most = random.Random(1), order_of(ecosystem, is_semver=False)
    pieces = ["0", "1", "01", "23", ".", ".", ".", "-", "_", "+", "!", "a", "rc", "Final", "²", " "]
    for _ in range(3000):
        one, other = ("1" + "".join(chance.choices(pieces, k=chance.randint(0, 7))) for _ in range(2))
        assert is_at_most(one, other) or is_at_most(other, one), (one, other)


@pytest.mark.parametrize(
    ("tag", "spelled"),
    [
        ("ferry-8_4_0", "8.4.0"),
        ("sdk/v1.2.3-rc.1", "1.2.3-rc.1"),
        ("s3-v2.0b1", "2.0b1"),
        ("v1.2.3-final", "1.2.3"),
        ("rc-2.0.0", "2.0.0-0"),
    ],
)
def test_the_version_in_a_tag(tag, spelled):
    assert version_in(tag) == spelled


def test_a_build_with_no_advisories_never_loads_the_library(repo, tmp_path):
    repo.commit("Start")
    repo.tag("v1.0.0")
    program = "import sys; sys.modules['univers'] = None; from indexer.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "index", repo.path, "--index", tmp_path / "index"])
    assert done.returncode == 0
