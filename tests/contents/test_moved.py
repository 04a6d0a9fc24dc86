from indexer.contents.moved import Namesakes, best_fit, stem

PATHS = ["old/pool.js", "a/net/pool.js", "net/_pool.ts", "b/net/pool.js", "net/other.js"]


def test_namesakes_that_share_more_of_the_path_come_first():
    assert Namesakes(PATHS).of("src/net/pool.js") == ["a/net/pool.js", "b/net/pool.js", "old/pool.js"]
    assert Namesakes(PATHS).nearest("src/net/pool.js") == ["a/net/pool.js", "b/net/pool.js"]
    assert Namesakes(PATHS).nearest("src/net/absent.js") == []
    assert Namesakes(PATHS, stem).of("src/net/pool.js")[-1] == "net/_pool.ts"


def test_the_first_of_the_best_fits_is_taken_and_none_that_does_not_fit():
    fits = {"none": 0, "poor": 0.2, "good": 0.8, "as good": 0.8}
    assert best_fit(fits, fits.get) == "good"
    assert best_fit(["none"], fits.get) is None
