from indexer.model.ref_set import RefSet


def test_a_set_of_refs_acts_as_a_set_of_its_places():
    one, other = {0, 3, 700}, {3, 64}
    refs, other_refs = RefSet.of([*one, 3]), RefSet.of(other)
    assert {place for place in range(800) if place in refs} == one
    assert refs | other_refs == RefSet.union([refs, other_refs]) == RefSet.of(one | other)
    assert refs & other_refs == RefSet.of(one & other)
    assert refs - other_refs == RefSet.of(one - other)
    assert refs != other_refs
    assert refs.overlaps(other_refs)
    assert not (refs - other_refs).overlaps(other_refs)
    assert not refs - refs
