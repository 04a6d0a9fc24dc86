"""Text as people type it. cases/queries.jsonl is invented and model-labelled."""

import json

import pytest

from indexer import Index, QueryError
from indexer.search.query.parser import AllOf, AnyOf, Text, Without, parse

from ...support import ROOT, Repo, everything, titles

LISTED = map(json.loads, (ROOT / "tests" / "cases" / "queries.jsonl").read_text().splitlines())
CASES = [(case["message"], case["query"], case["finds"]) for case in LISTED] + [
    ("Return early from syncLanternStatus", "synclanternstatus", True),
    ("Return early from syncLanternStatus", "SYNCLANTERNSTATUS", True),
    ("Return early from syncLanternStatus", "lantern status", True),
    ("Return early from syncLanternStatus", "LanternStatus", True),
    ("Return early from syncLanternStatus", "lanternstatus", True),
    ("Return early from syncLanternStatus", "StatusLantern", False),
    ("Return early from syncLanternStatus", "syncLant*", True),
    ("Return early from syncLanternStatus", "syncLanternSta*", True),
    ("Return early from syncLanternStatus", "earlyLant*", False),
    ("Restart the DaemonSet controller", '"the daemonset controller"', True),
    ("Restart the daemonset controller", '"the DaemonSet controller"', True),
    ("Restart the DaemonSet controller", '"the daemon set controller"', True),
    ("Read max_tide_height once", "maxtideheight", True),
    ("Read max_tide_height once", "MAX_TIDE_HEIGHT", True),
    ("Read max_tide_height once", "maxTideHeight", True),
    ("Read max_tide_height once", "max_height", False),
    ("Validate CRDs on upload", "crd", True),
    ("Validate a CRD on upload", "CRDs", True),
    ("Count GPUs and IPs", "gpu ip", True),
    ("Serve over https", "http", False),
    ("Route IPv6 traffic", "ipv6", True),
    ("Bump the rope library to v1.2.9", "v1.29", False),
    ("Bump the rope library to v1.2.9", "1.2.9", True),
    ("Don't drop the anchor", "don\u2019t", True),
    ("Don't drop the anchor", "dont", True),
    ("Add the Zurich zone", "Zürich", True),
    ("Add the Zu\u0308rich Straße", "zürich strasse", True),
    ("Исправить очередь паромов", "ОЧЕРЕДЬ", True),
    ("스케줄러를 수정합니다", "스케줄러", True),
    ("修复kubelet重启问题", "kubelet 重启", True),
    ("🐛 Mend the net", "🐛", True),
    ("fix: crash on start", "fix: crash", True),
    ("Pass --tide=low to the pump", "--tide=low", True),
    ("The pump ends with status -1", "status -1", True),
    ("Mend `ping -c 1`", "ping -c 1", True),
    ("Log Kind:Pod when it is odd", "Kind:Pod", True),
    ("Say note: nothing more", "note: nothing", True),
    ("Mend the net", '"mend the', True),
    ("Mend the net", "(mend net", True),
    ("Mend the net", "mend) net)", True),
    ("Mend the net", "\u201cthe mend\u201d", False),
    ("Mend OR replace", "mend OR", True),
    ("Mend the net", "mend -net", False),
    ("Mend the net", "mend -sail", True),
    ("Mend the net", 'mend -"the net"', False),
    ("Mend the net", "???", False),
    ("Mend the net", "mend -> net", True),
    ("Authentication needs a key", "authenticat*", True),
    ("Authentication needs a key", "title:authenticat*", True),
    ("Authentication needs a key", "body:authenticat*", False),
    ("Run the pump", "runni*", False),
    ("End of title\n\nStart of body", '"title start"', False),
    ("Undo it\n\nSee 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8.", "86f7e437", True),
]


@pytest.fixture(scope="module")
def cases_index(new_location, tmp_path_factory):
    repo, index = Repo(tmp_path_factory.mktemp("cases") / "cases"), Index(new_location())
    hashes = repo.commits([message for message, _, _ in CASES])
    index.add(repo.path)
    return index, hashes


@pytest.mark.parametrize("number", range(len(CASES)), ids=[ascii(query) for _, query, _ in CASES])
def test_query_finds_the_message_or_misses_it(cases_index, number):
    index, hashes = cases_index
    _, query, finds = CASES[number]
    assert (f"cases:{hashes[number]}" in everything(index, query)) == finds


def shape(clause):
    match clause:
        case Text(value, qualifier, quoted):
            return (f"{qualifier}=" if qualifier else "") + (f"<{value}>" if quoted else value)
        case Without(child):
            return f"!{shape(child)}"
        case AllOf(children) | AnyOf(children):
            return f"[{(' & ' if isinstance(clause, AllOf) else ' | ').join(map(shape, children))}]"


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("a b OR c", "[[a & b] | c]"),
        ("a AND (b OR c)", "[a & [b | c]]"),
        ("NOT a -bb -(c d)", "[!a & !bb & ![c & d]]"),
        ('title:"a b" -sig:x,y', "[title=<a b> & !sig=x,y]"),
        ("title:(a OR body:b)", "[title=a | body=b]"),
        ("(sync() now)", "[sync() & now]"),
        ("OR a NOT", "[OR & a & NOT]"),
        ("a or b", "[a & or & b]"),
        ("https://x.example/a?b=c", "https://x.example/a?b=c"),
        ("- --x -v -0700", "[- & --x & -v & -0700]"),
    ],
)
def test_parser(query, tree):
    assert shape(parse(query)) == tree


@pytest.mark.parametrize(
    ("query", "pulls"),
    [
        ("title:tide", {13, 14}),
        ("note:berth", {11}),
        ("body:berth", {11}),
        ("title:berth", set()),
        ("sig:storage", {13, 15}),
        ("sig:SIG-Storage,apps", {10, 13, 15}),
        ("sig:storage sig:apps", set()),
        ("sig:scheduling", {11, 12}),
        ("kind:bug", {11}),
        ("author:harbour-master", {11}),
        ("pr:#12", {12}),
        ("fixes:7", {11}),
        ("path:pkg/ferry/", {11, 12}),
        ("path:pkg/ferry/dock.go", {11, 12}),
        ("path:pkg/fer", set()),
        ("path:pkg/fer*", {11, 12}),
        ("release:v1.0.1", {12}),
        ("release:v1.1.0-rc.1", {11, 13}),
        ("release:v1.1.0", {11, 13, 14, 15, 16}),
        ("range:v1.1.0..v1.0.1", {12}),
        ("is:reverted", {13}),
        ("is:revert", {14}),
        ("is:backport", {12}),
        ("is:backported", {11}),
        ("is:action-required", {15}),
        ("has:note -has:sig", set()),
        ("repo:HARBOUR has:note", {10, 11, 13, 15}),
        ("after:2017-07-20 before:2017-07-23", {11, 12}),
        ("before:2017-07-20", {10}),
        ("after:2018", set()),
        ("batch", set()),
        ("submit-queue", set()),
    ],
)
def test_qualifiers(story_index, query, pulls):
    assert {record["pr"] for record in everything(story_index, f"is:merge {query}").values()} == pulls


@pytest.mark.parametrize("author", ["zoe", "Zoë", '"zoe example"', "zoe@example.org"])
def test_author_is_found_by_name_or_address(story_index, author):
    assert "Start the harbour" in titles(story_index, f"author:{author}")
    assert not titles(story_index, f"author:{author} is:merge")


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("after:soon", "2017-03-24"),
        ("release:v9", "v1.0.1"),
        ("range:v1.0.0", "two tags"),
        ("range:v1.0.0...v1.1.0", "two tags"),
        ("is:nice", "backport"),
        ("has:wings", "note"),
        ("repo:other", "harbour"),
        ("pr:twelve", "a number"),
        ("hash:xyz", "hex digits"),
    ],
)
def test_an_impossible_value_names_valid_ones(story_index, query, named):
    with pytest.raises(QueryError, match=named):
        story_index.search(query)


@pytest.mark.parametrize(
    ("typed", "completions"),
    [
        ("ferry -si", ["-sig:"]),
        ("sig:apps,st", ["sig:apps,storage"]),
        ("is:back", ["is:backport", "is:backported"]),
        ("range:v1.0.0..v1.1", ["range:v1.0.0..v1.1.0", "range:v1.0.0..v1.1.0-rc.1"]),
        ("path:pkg/", ["path:pkg/ferry"]),
        ("lanter", ["lantern", "lanterns"]),
    ],
)
def test_completion(story_index, typed, completions):
    assert [found["text"] for found in story_index.complete(typed)] == completions
