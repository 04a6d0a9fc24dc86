"""How each language prints the frames of a stack trace. A text field joins the lines, so no form needs their ends."""

from typing import NamedTuple

_PATH = r"(?P<path>[^\s()\"'`]+\.(?:%s))"
_LINE = r":(?P<line>[0-9]{1,9})"
_C = _PATH % "c|cc|cpp|cxx|h|hh|hpp"
_JS = _PATH % "[cm]?[jt]s|[jt]sx"
_PYTHON = r'File "(?P<path>[^"]+)", line (?P<line>[0-9]{1,9})'
_GO_FUNCTION = r"(?P<function>[\w./%-]+\.(?:\(\*?\w+(?:\[\.\.\.\])?\)\.)?[\w.-]+)(?:\[\.\.\.\])?"


class Form(NamedTuple):
    pattern: str  # RE2's, with `path`, `line`, and mostly `function`
    is_outermost_first: bool = False


FORMS = {
    "Python": Form(_PYTHON + r", in (?P<function>[\w<>]+)", is_outermost_first=True),
    "Python's fault handler": Form(_PYTHON + r" in (?P<function>[\w<>]+)"),
    "pytest": Form(_PATH % "py" + _LINE + r": in (?P<function>[\w<>]+)", is_outermost_first=True),
    "Java": Form(r"\bat\s+(?:\S*/)?(?P<function>[\w$.<>]+)\((?P<path>\w+\.(?:java|kt|scala))" + _LINE),
    "JavaScript": Form(r"\bat (?:async |new )*(?P<function>[^\s()]+)(?: \[as \S+\])? \(" + _JS + _LINE),
    "JavaScript, with no name": Form(r"\bat (?:async )?" + _JS + _LINE),
    "JavaScript in Firefox": Form(r"(?P<function>[\w$.]+)@[a-z]+:" + _JS + _LINE),
    "Ruby": Form(_PATH % "rb|rake" + _LINE + r":in [`'](?:[a-z]+ (?:\([^)]*\) )?in )?(?P<function>[^'\s]+)'"),
    # A log's prefix may stand between the two lines of a frame.
    "Go": Form(_GO_FUNCTION + r"\([^()]*\)\s(?:[^()]*?\s)??(?P<path>[^\s()]*/[^\s()]+\.go)" + _LINE),
    "Go's loggers": Form(_GO_FUNCTION + r"\s+(?P<path>[^\s()]*/[^\s()]+\.go)" + _LINE),
    "Rust": Form(
        r"(?P<function>::\w+(?:::\{\{closure\}\}|::h[0-9a-f]{16})*)\s(?:[^<>{}]*?\s)??at " + _PATH % "rs" + _LINE
    ),
    "Rust's panic": Form(r"panicked at (?:'.*?', )?" + _PATH % "rs" + _LINE),
    "gdb": Form(
        r"#[0-9]+\s+(?:0x[0-9a-f]+ in )?(?P<function>[\w:~.]+)(?:<[^#]*?>)? \([^#]*?\)\s(?:[^#]*?\s)??at " + _C + _LINE
    ),
    "sanitizers": Form(r"#[0-9]+ 0x[0-9a-f]+ in (?P<function>[\w:~.]+)(?:[(<][^#]*?)? " + _C + _LINE),
    "Valgrind": Form(r"0x[0-9A-F]+: (?P<function>[\w:~.]+)(?:\([^()]*\))? \(" + _C + _LINE),
}
# What follows it is the cause of what came before, so its frames are further in.
CAUSE = "Caused by: "
# The steps of a printed name that the source does not have: a closure's, a hash, or a compiler's mark.
GENERATED_STEP = r"(?:func|gowrap|deferwrap)?[0-9]+|h[0-9a-f]{16}|closure|anonymous|lambda|fm|isra|part|constprop|cold"
