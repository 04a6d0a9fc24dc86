import os
import threading

from indexer.locks import opened, try_lock, unlock


def test_a_lock_is_refused_at_once_or_waited_for(tmp_path):
    with opened(tmp_path) as first, opened(tmp_path) as second:
        assert try_lock(first) and not try_lock(second) and not try_lock(second, 0.1)
        threading.Timer(0.1, unlock, [first]).start()
        assert try_lock(second, 60)


def test_unlocking_also_frees_it_of_an_inherited_descriptor(tmp_path):
    with opened(tmp_path) as first, opened(tmp_path) as second:
        inherited = os.dup(first)
        assert try_lock(first)
        unlock(first)
        assert try_lock(second)
        os.close(inherited)
