"""Inverting many records with arrays, against reading one record word by word."""

from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.model.record import Entry
from indexer.text.tokens import words

from ..indexed import indexed
from ..linked import records_of

WORDS = ["tide", "Tides", "(tide)", "syncPodStatus", "dry-run", "kubelet.syncPods()", "v1.2.9", "---", "東京", "café"]
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
paths = st.lists(st.sampled_from(["a", "a/b", "a/b/c.go", "a/d.go", "e f/g.md"]), unique=True)


def record_with(body, changed):
    return records_of([Entry("a" * 40, "Moor it", paths=changed)])[0]._replace(body=body)


def passages_of(text):
    parts, runs, joins = ([term for word in words(text) for term in word[form]] for form in range(3))
    return sorted(filter(None, [parts, runs if len(runs) != len(parts) else [], *([join] for join in set(joins))]))


@settings(max_examples=40)
@given(drawn=st.lists(st.tuples(texts, paths), min_size=1, max_size=6))
def test_a_record_gets_its_own_terms_whatever_stands_beside_it(drawn):
    records = [record_with(body, changed) for body, changed in drawn]
    for record, together in zip(records, indexed(records), strict=True):
        [alone], found = indexed([record]), words(f"{record.title} {record.body}")
        assert together.term_weights == alone.term_weights
        assert set(together.term_weights["text"]) == {term for word in found for term in word.terms}
        assert sorted(together.passages.get("body", [])) == passages_of(record.body)
        spellings = {spelling for word in found for spelling in word.spellings + word.run_spellings}
        assert together.keywords["word"] == sorted(spellings)
        steps = [path.split("/") for path in record.entry.paths]
        above = {"/".join(each[: count + 1]) for each in steps for count in range(len(each))}
        assert together.keywords.get("path", []) == sorted(above)
