"""Remote URLs: which project they name, and the web addresses of its commits and pull requests."""

import re
from typing import NamedTuple

# The trailer that a mirror's commits carry, and the project whose hashes and PR numbers they then use.
MIRROR_TRAILER = "Kubernetes-commit:"
MIRRORED_PROJECT = "https://github.com/kubernetes/kubernetes"

_REMOTE = re.compile(
    r"(?:(?P<web>https?)://(?:[^/]*@)?(?P<host>[\w.-]+(?::\d+)?)/"
    r"|(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<ssh_host>[\w.-]+)(?::\d+)?/"
    r"|(?:[\w.-]+@)?(?P<scp_host>[\w.-]{2,}):(?!//)/?)"
    r"(?P<path>[\w.~/-]+)(?:[?#].*)?"
)
_PAGE = re.compile(
    r"(?:https?://)?(?:www\.)?(?P<project>[\w-]+\.[\w.:-]+(?:/[\w.~-]+){2,8}?)(?:/-)?/"
    r"(?:(?:pull/\d+/)?commits?/(?P<hash>[0-9a-fA-F]{4,64})"
    r"|(?:pulls?|pull-requests|merge_requests)/(?P<pr>[0-9]{1,9})"
    r"|issues/(?P<issue>[0-9]{1,9}))(?:[/?#.].*)?"
)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class Page(NamedTuple):
    """What a forge URL points at."""

    project: str
    hash: str | None
    pr: int | None
    issue: int | None


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def project_url(remote: str) -> str | None:
    """The web address of a remote, with no credentials; None for a local path."""
    found = _REMOTE.fullmatch(remote.strip())
    if not found:
        return None
    host = found["host"] or found["ssh_host"] or found["scp_host"]
    return f"{found['web'] or 'https'}://{host}/{found['path'].strip('/').removesuffix('.git')}"


def project_key(url: str) -> str:
    """One spelling for all the addresses of a project."""
    return url.rpartition("://")[2].lower()


def parse_page(url: str) -> Page | None:
    found = _PAGE.fullmatch(url)
    if not found:
        return None
    pr, issue = (int(number) if number else None for number in (found["pr"], found["issue"]))
    return Page(found["project"].lower(), found["hash"] and found["hash"].lower(), pr, issue)


def commit_url(project: str, commit: str) -> str:
    return f"{project}/{'commits' if '//bitbucket.' in project else 'commit'}/{commit}"


def pull_url(project: str, number: int) -> str:
    routes = {"//gitlab.": "-/merge_requests", "//bitbucket.": "pull-requests", "//codeberg.": "pulls"}
    return f"{project}/{next((route for host, route in routes.items() if host in project), 'pull')}/{number}"


def issue_url(project: str, issue: str) -> str:
    """The page of `#12` or `owner/repo#12`, as seen from a project."""
    repository, _, number = issue.partition("#")
    site = "/".join(project.split("/")[:3])
    return f"{f'{site}/{repository}' if repository else project}/issues/{number}"
