"""Names people as a `.mailmap` does, by the rules of gitmailmap(5)."""

import re
from functools import lru_cache
from typing import NamedTuple

from .rows import address_key

# A name and an address. In a rule, those that a commit has may follow.
_PERSON = re.compile(r"([^<]*)<([^>]*)>")
_ANY_NAME = ""


class Proper(NamedTuple):
    """What a rule puts in place of a commit's name and address. An empty one stays as it is."""

    name: str = ""
    email: str = ""


_NO_RULE = Proper()


class Mailmap:
    def __init__(self, text: str) -> None:
        self._rules: dict[tuple[int, str], Proper] = {}  # by the key of an address, and a name in lower case
        for line in text.split("\n"):
            if not line.startswith("#"):
                self._add(line)
        self.names = {rule.name for rule in self._rules.values() if rule.name}
        # The file tells the users of these addresses apart by their names.
        self.shared_addresses = {address for address, name in self._rules if name != _ANY_NAME}

    def proper(self, name: str, address: int) -> Proper:
        return self._rules.get((address, name.lower())) or self._rules.get((address, _ANY_NAME), _NO_RULE)

    def mapped(self, person: str) -> str:
        """Takes and gives the form of a trailer: `Name <address>`."""
        found = _PERSON.match(person)
        if not found:
            return person
        name, email = found[1].strip(), found[2]
        proper = self.proper(name, address_key(email))
        return person if proper == _NO_RULE else f"{proper.name or name} <{proper.email or email}>"

    def _add(self, line: str) -> None:
        first = _PERSON.match(line)
        if not first or not first[2]:
            return
        name, email = first[1].strip(), first[2]
        if second := _PERSON.match(line, first.end()):
            key, rule = (address_key(second[2]), second[1].strip().lower()), Proper(name, email)
        else:
            key, rule = (address_key(email), _ANY_NAME), Proper(name)
        # One line may give an address its name, and another its proper address.
        earlier = self._rules.get(key, _NO_RULE) if key[1] == _ANY_NAME else _NO_RULE
        self._rules[key] = Proper(rule.name or earlier.name, rule.email or earlier.email)


@lru_cache(maxsize=1)  # an update asks several times
def parse_mailmap(text: str) -> Mailmap:
    return Mailmap(text)
