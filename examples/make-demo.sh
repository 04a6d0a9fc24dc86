#!/bin/sh
# Makes the small invented repository that docs/guide.md works on. Its dates are fixed, so its hashes are too.
set -eu
git init --quiet --initial-branch=main "${1:?Usage: make-demo.sh FOLDER}"
cd "$1"
export GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.org GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.org
export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=commit.gpgSign GIT_CONFIG_VALUE_0=0 GIT_CONFIG_KEY_1=tag.gpgSign GIT_CONFIG_VALUE_1=0

day=0
next_day() {
    day=$((day + 1))
    export GIT_AUTHOR_DATE="2025-03-$day 12:00 +0000" GIT_COMMITTER_DATE="2025-03-$day 12:00 +0000"
}

# change FILE LINE MESSAGE
change() {
    next_day
    echo "$2" >>"$1"
    git add "$1"
    git commit --quiet --message "$3"
}

# backport TAG: picks main's last commit onto the release branch, and releases it.
backport() {
    next_day
    git switch --quiet release-1.0
    git cherry-pick -x main >/dev/null
    git tag "$1"
    git switch --quiet main
}

printf 'def sound(ship):\n    ship.horn.blow()\n' >horn.py
git add horn.py
change berth.py 'log.error("could not reserve berth %s: it is still taken by %s", berth, ship)' 'feat: reserve berths (#1)'
git tag v1.0.0
git branch release-1.0

change tides.py 'tables = Cache()' 'feat: cache the tide tables (#10)'
change berth.py 'berth.release()' 'fix: free the berth when docking fails (#11)

Ferries were turned away with "could not reserve berth 2: it is still taken by Puffin".'
backport v1.0.1
change names.py 'name = escape(name)' 'fix: escape ship names on the board (#12)

This is CVE-2099-0001.'
backport v1.0.2
change berth.py 'berth.owner = None' 'fix: free the berth only once (#13)

Follow-up to #11.'
change fares.py 'fare = round(fare, 2)' 'fix: round fares to whole cents (#14)'
change anchors.py 'STORE = None' 'feat!: drop the anchor store (#15)

BREAKING CHANGE: Export your anchors before you upgrade.'
next_day
git revert --no-edit ':/cache the tide tables' >/dev/null
change lanterns.py 'def list_lanterns(): ...' 'feat: list the lanterns (#16)'
printf 'def sound(ship):\n    ship.horn and ship.horn.blow()\n' >horn.py
change horn.py '' 'Let a ship have no horn (#17)'
change lanterns.py 'UNLIT = True' 'fix: count unlit lanterns too (#18)'
git tag v1.1.0

# advisory ID ALIASES SUMMARY FIX FIXED_IN: writes one in the format of OSV, into a folder beside the repository.
advisory() {
    mkdir -p "$PWD-advisories"
    cat >"$PWD-advisories/$1.json" <<END
{"id": "$1", "aliases": [$2], "modified": "2025-03-12T00:00:00Z", "summary": "$3",
 "references": [{"type": "FIX", "url": "https://example.org/ferries/demo/commit/$(git rev-parse "main^{/$4}")"}],
 "affected": [{"package": {"ecosystem": "PyPI", "name": "demo"},
               "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "$5"}]}]}]}
END
}
advisory PYSEC-2099-1 '"CVE-2099-0001"' "Script in a ship's name runs on the board" 'escape ship names' 1.0.2
advisory PYSEC-2099-2 '' 'A fare can be made negative by rounding' 'round fares' 1.1.0
