"""Advisories as people download and save them."""

import gzip
import io
import json
import lzma
import os
import subprocess
import tarfile
import zipfile

import pytest
import yaml

from indexer import SourceError, limits

from ...support import BIN
from .conftest import advisory


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def tarred(path, files):
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


def lacking(index):
    return [each["ids"] for each in index.audit("v1.0.0")["advisories"]]


FORMS = {
    "one.json": lambda flaw: json.dumps(flaw).encode(),
    "windows.json": lambda flaw: json.dumps(flaw, indent=2).replace("\n", "\r\n").encode("utf-16"),
    "marked.json": lambda flaw: json.dumps(flaw).encode("utf-8-sig"),
    "api.json": lambda flaw: json.dumps({"vulns": [flaw]}).encode(),
    "one.yaml": lambda flaw: yaml.safe_dump(flaw).encode(),
    "by-hand.json": lambda flaw: json.dumps(flaw | {"references": []}).replace("PyPI", "pypi").encode(),
    "one.json.gz": lambda flaw: gzip.compress(json.dumps(flaw).encode()),
    "one.yaml.xz": lambda flaw: lzma.compress(yaml.safe_dump(flaw).encode()),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same(local_index, harbour, flaw, tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name](flaw))
    archive = zipped(tmp_path / "all.zip", {f"ID/{name}": FORMS[name](flaw), "index/db.json": "{}", "README.md": "Hi"})
    local_index.add(harbour.path)
    for source in (tmp_path / name, archive):
        added = local_index.add(source, name="osv")
        assert (added["advisories"], added["warnings"]) == (1, [])
        assert lacking(local_index) == [["CVE-2099-0001", "PYSEC-2099-1"]]


@pytest.mark.parametrize(("pack", "name"), [(zipped, "osv.zip"), (tarred, "osv.tar"), (tarred, "osv.tar.gz")])
def test_an_archive_is_read_alone_or_in_a_folder(local_index, flaw, tmp_path, pack, name):
    (folder := tmp_path / "downloads").mkdir()
    archive = pack(folder / name, {"./a.json": json.dumps(flaw), "./.github/ci.yml": "on: push", "./._a.json": "x"})
    added = [local_index.add(source) for source in (archive, folder)]
    assert [(each["name"], each["advisories"], each["warnings"]) for each in added] == [
        ("osv", 1, []),
        ("downloads", 1, []),
    ]


def test_an_archive_that_cannot_be_read_whole_is_refused_for_its_cause(local_index, flaw, tmp_path):
    two = {"a.json": json.dumps(flaw).ljust(1024), "b.json": json.dumps(flaw)}
    files = {
        "cut.tar": (tarred(tmp_path / "whole.tar", two).read_bytes()[: 512 + 1024], "damaged"),
        "cut.tgz": (tarred(tmp_path / "whole.tgz", two).read_bytes()[:-6], "damaged"),
        "cut.json.gz": (gzip.compress(json.dumps(flaw).encode())[:-20], "damaged"),
        "all.7z": (b"7z", "Unpack it"),
        "outer.zip": (zipped(tmp_path / "whole.zip", two | {"inner.zip": "PK"}).read_bytes(), "another archive"),
    }
    for name, (data, cause) in files.items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(SourceError, match=cause):
            local_index.add(tmp_path / name)


@pytest.mark.parametrize(
    "bad", ['{"id": "PYSEC-2099-1", "modified": ', '{"modified": 1}', '{"id": "A-1", "affected": 3}', "[" * 9999]
)
def test_a_bad_file_is_named_and_loses_nothing(local_index, harbour, flaw, database, bad):
    folder = database(flaw, advisory("PYSEC-2099-2", package="lighthouse"))
    local_index.add(harbour.path)
    local_index.add(folder)
    (folder / "PYSEC-2099-1.json").write_text(bad)
    [warning] = local_index.refresh("osv")["warnings"]
    assert "PYSEC-2099-1.json" in warning
    assert lacking(local_index) == [["CVE-2099-0001", "PYSEC-2099-1"]]
    assert "could not be read" in local_index.audit("v1.1.0")["warnings"][0]


def test_a_yaml_alias_and_a_damaged_zip_are_refused(local_index, tmp_path):
    (tmp_path / "loop.yaml").write_text("id: A-1\nmodified: &a [x]\naliases: [*a, *a]\n")
    (tmp_path / "cut.zip").write_bytes(
        zipped(tmp_path / "all.zip", {"a.json": json.dumps(advisory())}).read_bytes()[:-30]
    )
    for name, cause in (("loop.yaml", "alias"), ("cut.zip", "damaged")):
        with pytest.raises(SourceError, match=cause):
            local_index.add(tmp_path / name)


@pytest.mark.parametrize("limit", ["ADVISORY_FILES", "ADVISORY_BYTES", "ADVISORY_FILE_BYTES"])
def test_a_zip_is_taken_up_to_each_limit(local_index, tmp_path, monkeypatch, limit):
    text = json.dumps(advisory(details="Long. " * 1000))
    archive = zipped(tmp_path / "all.zip", {"a.json": text, "b.json": text})
    at = {"ADVISORY_FILES": 2, "ADVISORY_BYTES": 2 * len(text), "ADVISORY_FILE_BYTES": len(text)}[limit]
    monkeypatch.setattr(limits, limit, at - 1)
    with pytest.raises(SourceError, match="limit"):
        local_index.add(archive)
    monkeypatch.setattr(limits, limit, at)
    assert local_index.add(archive)["advisories"] == 2


def test_in_a_tarball_the_other_files_count_towards_the_limit(local_index, flaw, tmp_path, monkeypatch):
    archive = tarred(tmp_path / "all.tgz", {"a.json": json.dumps(flaw).ljust(1024), "zeros": "0" * 10_000})
    monkeypatch.setattr(limits, "ADVISORY_BYTES", 12_047)
    with pytest.raises(SourceError, match="limit"):
        local_index.add(archive)
    monkeypatch.setattr(limits, "ADVISORY_BYTES", 12_048)
    assert local_index.add(archive)["advisories"] == 1


def test_in_a_clone_they_go_into_its_own_index(harbour, flaw, database):
    def dex(*arguments):
        env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        return subprocess.run(["git", "dex", *arguments], cwd=harbour.path, env=env, capture_output=True, text=True)

    assert dex("index", database(flaw)).returncode == 0
    assert not (harbour.path / "index_data").exists()
    harbour.commit("Sweep the quay")
    audit = dex("audit", "v1.0.0")
    assert (audit.returncode, audit.stderr) == (1, "")
    assert "CVE-2099-0001" in audit.stdout
