"""A history whose fix says nothing in its message that its reporter would, and the report."""

from ...support import Repo

REPORT = """Tide table gives negative depth at spring low water
With harbour 1.0.0 I get a depth below zero: "-0.4" is NOT what the chart says (see https://example.org/chart?x=1).

```python
table = TideTable.load("estuary.csv")
assert table.depth_at(spring_low_water) >= 0
```

path: /home/me/harbour
after:lunch it was the same - I tried twice.
"""
TRACE = """Traceback (most recent call last):
  File "/home/me/trip.py", line 3, in <module>
    plan()
  File "/usr/lib/python3/site-packages/harbour/tides.py", line 2, in depth_at
    return datum - ebb
ValueError: below zero
"""
TEST = """def test_depth_is_not_negative():
    table = TideTable.load("estuary.csv")
    assert table.depth_at(spring_low_water) >= 0
"""
BEFORE = "def depth_at(moment):\n    return datum - ebb\n"
AFTER = "def depth_at(moment):\n    return max(datum - ebb, 0)\n"


def build_tides(path):
    """The feature is in v1.0.0, and the fix in v1.1.0."""
    repo = Repo(path)
    named = repo.named
    repo.commits([f"Repaint buoy {number}" for number in range(40)])
    named["feature"] = repo.commit("Add a tide table with the depth at low water", {"harbour/tides.py": BEFORE})
    named["docs"] = repo.commit("Describe spring tides", {"docs/tides.md": "A spring tide is the strongest.\n"})
    repo.tag("v1.0.0")
    files = {"harbour/tides.py": AFTER, "tests/test_tides.py": TEST}
    named["fix"] = repo.pull(21, "Clamp the result", "Closes #20", commits=["Use max"], files=files)
    named["other"] = repo.commit("Sort the ferry table", {"harbour/ferries.py": "rows.sort()\n"})
    repo.tag("v1.1.0")
    return repo
