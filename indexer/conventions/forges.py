"""Forges: which project a remote names, and the web addresses of its commits, pull requests and issues."""

import re
from typing import NamedTuple

from .patterns import lazy_pattern

# The trailer that a mirror's commits carry, and the project whose hashes and PR numbers they then use.
MIRROR_TRAILER = "Kubernetes-commit:"
MIRRORED_PROJECT = "https://github.com/kubernetes/kubernetes"
LAUNCHPAD_BUG = "https://bugs.launchpad.net/bugs/{}"


class Forge(NamedTuple):
    sign: str  # a pattern in a project's address that gives the forge away
    commit: str  # these three are pages below the project's address
    pull: str
    issue: str
    closes_lists: bool = False  # "Closes #1, #2" closes both
    pull_sign: str = "#"


# The first whose sign is there wins. GitHub is last, since it also stands for a forge that nothing gives away.
FORGES = {
    "azure": Forge(r"/_git/", "commit/{}", "pullrequest/{}", "../../_workitems/edit/{}"),
    "bitbucket-server": Forge(r"/(?:projects|users)/[^/]+/repos/", "commits/{}", "pull-requests/{}", "issues/{}"),
    "bitbucket": Forge(r"//bitbucket\.", "commits/{}", "pull-requests/{}", "issues/{}"),
    "gitlab": Forge(
        r"//[^/]*\bgitlab\b", "commit/{}", "-/merge_requests/{}", "issues/{}", closes_lists=True, pull_sign="!"
    ),
    "gitea": Forge(r"//[^/]*\b(?:gitea|forgejo|codeberg)\b", "commit/{}", "pulls/{}", "issues/{}"),
    "github": Forge(r"//[^/]*\bgithub\b", "commit/{}", "pull/{}", "issues/{}"),
}
DEFAULT_FORGE = "github"

_REMOTE = lazy_pattern(
    r"(?:(?P<web>https?)://(?:[^/]*@)?(?P<host>[\w.-]+(?::\d+)?)/"
    r"|(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<ssh_host>[\w.-]+)(?P<port>:\d+)?/"
    r"|(?:[\w.-]+@)?(?P<scp_host>[\w.-]{2,}):(?!//)/?)"
    r"(?P<path>[\w.~%/-]+)(?:[?#].*)?"
)
# Where a forge is cloned from another address than its pages have.
_CLONE_ADDRESSES = (
    (r"(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)/v3/([^/]+/[^/]+)/([^/]+)", r"dev.azure.com/\1/_git/\2"),
    (r"(?:ssh|altssh)\.((?:github\.com|gitlab\.com|bitbucket\.org)/.+)", r"\1"),
    (r"((?!git(?:hub|lab)\b).+)/scm/([^/~]+)/([^/]+)", r"\1/projects/\2/repos/\3"),
    (r"([^/]+):7999/([^/~]+)/([^/]+)", r"\1/projects/\2/repos/\3"),  # Bitbucket Server's ssh port
)
_PAGE = lazy_pattern(
    r"(?:https?://)?(?:www\.)?(?P<project>[\w-]+\.[\w.:-]+(?:/[\w.~%-]+){2,8}?)(?:/-)?/"
    r"(?:(?:pull/\d+/)?commits?/(?P<hash>[0-9a-fA-F]{4,64})"
    r"|(?:pulls?|pull-requests|pullrequest|merge_requests)/(?P<pr>[0-9]{1,9})"
    r"|issues/(?P<issue>[0-9]{1,9}))(?:[/?#.].*)?"
)
# Of one whole URL. People do not escape their passwords, so one may hold anything, and ends at the last @.
CREDENTIALS = lazy_pattern(r"(?<=://)([^/:]*:.*|[^/]*)@", re.DOTALL)
_CREDENTIALS_WITHOUT_SCHEME = lazy_pattern(r"\A(?!/)[^:@]*:(?!//).*@", re.DOTALL)


class Page(NamedTuple):
    """What a forge URL points at."""

    project: str
    hash: str | None
    pr: int | None
    issue: int | None


def without_credentials(url: str) -> str:
    """The URL's scheme may be missing or mistyped."""
    return CREDENTIALS.sub("", _CREDENTIALS_WITHOUT_SCHEME.sub("", url), count=1)


def ssh_host(remote: str) -> str | None:
    """It may be an alias that only ssh's configuration explains."""
    found = _REMOTE.fullmatch(remote.strip())
    return (found["ssh_host"] or found["scp_host"]) if found else None


def project_url(remote: str) -> str | None:
    """The web address of a remote, with no credentials; None for a local path."""
    found = _REMOTE.fullmatch(without_credentials(remote.strip()))
    if not found:
        return None
    host, path = found["host"] or found["ssh_host"] or found["scp_host"], found["path"].strip("/").removesuffix(".git")
    for pattern, page in _CLONE_ADDRESSES:
        for address in (f"{host}/{path}", f"{host}{found['port'] or ''}/{path}"):
            if known := re.fullmatch(pattern, address):
                return f"{found['web'] or 'https'}://{known.expand(page)}"
    return f"{found['web'] or 'https'}://{host}/{path}"


def project_key(url: str) -> str:
    """One spelling for all the addresses of a project."""
    return url.rpartition("://")[2].lower()


def forge_at(project: str) -> str | None:
    return next((name for name, forge in FORGES.items() if re.search(forge.sign, project, re.IGNORECASE)), None)


def parse_page(url: str) -> Page | None:
    found = _PAGE.fullmatch(url)
    if not found:
        return None
    pr, issue = (int(number) if number else None for number in (found["pr"], found["issue"]))
    return Page(found["project"].lower(), found["hash"] and found["hash"].lower(), pr, issue)


def commit_url(project: str, commit: str, forge: str = DEFAULT_FORGE) -> str:
    return f"{project}/{FORGES[forge].commit.format(commit)}"


def pull_url(project: str, number: int, forge: str = DEFAULT_FORGE) -> str:
    return f"{project}/{FORGES[forge].pull.format(number)}"


def issue_url(project: str, issue: str, forge: str = DEFAULT_FORGE) -> str:
    """The page of `#12`, `repo#12` or `owner/repo#12`, as seen from a project."""
    repository, _, number = issue.partition("#")
    steps = project.split("/")
    if repository:
        steps = [*(steps[:3] if "/" in repository else steps[:-1]), repository]
    page = FORGES[forge].issue.format(number)
    return "/".join([*steps[: len(steps) - page.count("../")], page.replace("../", "")])
