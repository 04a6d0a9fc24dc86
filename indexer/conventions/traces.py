"""How each runtime prints the frames of a stack trace.

A text field joins lines, and a log puts prefixes between them, so no form relies on where a line ends. A form is tried
on a stretch of text that has one file and line in it, with single spaces. Where several fit, the first has the frame.
"""

from typing import NamedTuple


class Language(NamedTuple):
    endings: str  # of its files
    noise: str  # the parts of a printed name that the source does not have; brackets and what they hold go anyway
    nameless: str = ""  # marks a printed name as no function's
    invents_names: bool = True  # a compiler, a macro or the runtime may print a name that the source lacks


PYTHON = Language("py pyx", "", invents_names=False)
RUBY = Language("rb rake", r"^.* in |^.*[#.]", nameless="singleton class", invents_names=False)
GO = Language(
    "go",
    r"^.*/|\.(?:func|gowrap|deferwrap)?[0-9]+\b|-range[0-9]+|-fm\b",
    nameless=r"\.glob\.\.|\.init(?:\.func|$)",  # these set a package's variables
    invents_names=False,
)
JVM = Language(
    "java kt scala",
    r"\b(?:lambda|anonfun|new|default|adapted|suspendImpl|[0-9]+)\b",
    nameless=r"<clinit>|lambda\$(?:static|null)\$|access\$",
)
JAVASCRIPT = Language("js mjs cjs jsx ts mts cts tsx", "", nameless=r"\.<\w+>$|^eval$")
RUST = Language("rs", r"::h[0-9a-f]{16}\b|::(?:closure|async_fn|async_block)\$[0-9]+|\.llvm\.[0-9]+")
_LAMBDA_CALL = r"::(?:\$_[0-9]+|'lambda[0-9]*')?::operator\b"  # any other operator has no name to go by
C = Language(
    "c cc cpp cxx h hh hpp",
    rf"{_LAMBDA_CALL}|^(?!.*{_LAMBDA_CALL}).*\boperator\b.*"
    r"|\b(?:const|volatile)\b|\.(?:isra|part|constprop|cold|lto_priv|llvm|[0-9]+)\b",
)
LANGUAGE_OF = {
    ending: language for language in (PYTHON, RUBY, GO, JVM, JAVASCRIPT, RUST, C) for ending in language.endings.split()
}
ENDING = rf"\.(?:{'|'.join(LANGUAGE_OF)})"


class Form(NamedTuple):
    languages: tuple[Language, ...]
    pattern: str  # RE2's, with `path`, `line`, and mostly `function`
    example: str  # of line 12 of a file named dock, in the function moor
    is_outermost_first: bool = False


# A path is read from its last space on, since nothing marks where most begin. Placing makes up for that.
_STEP = r"""(?:[^\s()"`]|\([^\s()]*\))"""
_PATH = rf"""(?P<path>(?:[^\s()"'`]|\([^\s()]*\)){_STEP}*{ENDING})"""
_PATH_START = r"(?:\S*/.*? )??"  # what a path has before its last space
_LINE = r"(?P<line>[0-9]{1,9})"
_PLACE = f"{_PATH}:{_LINE}"
_LAST = "^.*"  # frames with no file may stand before the one that is sought
_LOG_PREFIX = r"(?:\S+ ){0,16}?"
_PYTHON_NAME = r"(?P<function>[^\s(),]+)"
_GO_NAME = r"""(?:^|[ "])(?P<function>[A-Za-z][\w./%~-]*\.(?:\(\*?[^\s()]+\)\.)?[^\s()"+:,]+)"""
_GO_PLACE = rf"(?P<path>{_STEP}*/{_STEP}+\.go):{_LINE}"
_SYMBOL = r"(?P<function>.*?)"
_ROOT = r"(?:(?:[A-Z]:|\.{0,2})/.*? )??"  # as _PATH_START, where the name before it may have spaces too
_POINTER = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
_IN_TAP = rf"(?:stack: \|-|^:[0-9]+\)?) {_LOG_PREFIX}"  # after the key, or after the column of the frame before
_NATIVE = (C, RUST)

FORMS = {
    "Python": Form(
        (PYTHON,),
        rf'File "(?P<path>[^"]+{ENDING})", line {_LINE}, in {_PYTHON_NAME}',
        'File "/srv/ferry/dock.py", line 12, in moor',
        is_outermost_first=True,
    ),
    "Python's fault handler": Form(
        (PYTHON,),
        rf'File "(?P<path>[^"]+{ENDING})", line {_LINE} in {_PYTHON_NAME}',
        'File "/srv/ferry/dock.py", line 12 in moor',
    ),
    "IPython and Jupyter": Form(
        (PYTHON,),
        rf"(?:File|│) {_LOG_PREFIX}{_PLACE},? in {_PYTHON_NAME}",  # Rich prints the same in a box
        "File /srv/ferry/dock.py:12, in Dock.moor(self, berth)",
        is_outermost_first=True,
    ),
    "IPython, outside any function": Form(
        (PYTHON,),
        rf"File {_PATH_START}{_PLACE} .*?-> [0-9]",
        "File /srv/ferry/dock.py:12\n---> 12 moor(None)",
        is_outermost_first=True,
    ),
    "IPython 7": Form(
        (PYTHON,),
        rf"{_PATH} in (?P<function>[^\s(),]+\(|<module>).*?-> {_LINE} ",
        "/srv/ferry/dock.py in moor(berth)\n     11     tie()\n---> 12     berth.take()",
        is_outermost_first=True,
    ),
    "pytest, short": Form(
        (PYTHON,), rf"{_PLACE}: in {_PYTHON_NAME}", "/srv/ferry/dock.py:12: in moor", is_outermost_first=True
    ),
    "pytest, long": Form(
        (PYTHON,),
        rf"{_LAST}(?:_ _ _|___) .*?\bdef (?P<function>[^\s(\[]+).*? > (?:.* )?{_PLACE}:(?: |$)",
        "_ _ _ _\n\n    def moor(berth):\n>       berth.take()\n\n/srv/ferry/dock.py:12: ",
        is_outermost_first=True,
    ),
    "pytest, long with no name": Form(
        (PYTHON,),
        rf"(?:^| )[>E] (?:.* )?{_PLACE}:(?: |$)",
        ">   berth.take()\nE   NoBerth\n\n/srv/ferry/dock.py:12: NoBerth",
        is_outermost_first=True,
    ),
    "pytest, one line": Form(
        (PYTHON,),
        rf"{_PLACE}: (?:[\w.]*(?:Error|Exception)\b|assert )",
        "/srv/ferry/dock.py:12: KeyError: 'aft'",
        is_outermost_first=True,
    ),
    "Java": Form(
        (JVM,),
        rf"\bat (?:\S*/)?(?P<function>[^\s()/]+)\((?P<path>[^\s():]+{ENDING}):{_LINE}"
        r"(?:\) ~?\[(?P<archive>[\w.-]+\.jar))?",
        "\tat app//org.example.ferry.Dock.lambda$moor$0(Dock.java:12) ~[ferry-1.2.jar:1.2]",
    ),
    "V8": Form(
        (JAVASCRIPT,),
        rf"{_LAST}\bat (?:async |new )*(?P<function>[^\s()/]+(?: [^\s()\[]+)?)(?: \[as [^\]]+\])? "
        rf"\((?:(?:[^()]|\([^()]*\))* )?{_PLACE}",
        "    at async Dock.moor [as tie] (/srv/ferry/dock.js:12:7)",
    ),
    "V8, with no name": Form(
        (JAVASCRIPT,), rf"{_LAST}\bat (?:async )?{_PATH_START}{_PLACE}", "    at /srv/ferry/dock.js:12:7"
    ),
    "Firefox and Safari": Form(
        (JAVASCRIPT,),
        rf"(?P<function>[\w$./<*]*)@[a-z-]+:{_PATH_START}{_PLACE}",
        "moor/<@file:///srv/ferry/dock.js:12:7",
    ),
    "Vitest": Form(
        (JAVASCRIPT,),
        rf"{_LAST}{_POINTER} (?:(?P<function>[^\s/]+) )?{_PATH_START}{_PLACE}:[0-9]",
        f" {_POINTER} Module.moor /srv/ferry/dock.ts:12:7",
    ),
    "Node's tests, in TAP": Form(  # they leave out the word "at"
        (JAVASCRIPT,),
        rf"{_LAST}{_IN_TAP}(?P<function>[^\s()/]+)(?: \[as [^\]]+\])? \((?:(?:[^()]|\([^()]*\))* )?{_PLACE}:[0-9]+\)",
        "  stack: |-\n    async Dock.moor [as tie] (/srv/ferry/dock.js:12:7)",
    ),
    "Node's tests, in TAP with no name": Form(
        (JAVASCRIPT,), rf"{_IN_TAP}{_PLACE}:[0-9]", "  stack: |-\n    /srv/ferry/dock.js:12:7"
    ),
    "Ruby, innermost last": Form(
        (RUBY,),
        rf"(?:^| )[0-9]+: from {_PATH_START}{_PLACE}:in [`'](?P<function>[^']+)'",
        "\t1: from /srv/ferry/dock.rb:12:in `moor'",
        is_outermost_first=True,
    ),
    "Ruby": Form(
        (RUBY,),
        rf"{_PLACE}:in [`'](?P<function>[^']+)'",
        "\tfrom /srv/ferry/dock.rb:12:in 'block (2 levels) in Ferry::Dock#moor'",
    ),
    "Go, where a goroutine began": Form(
        (GO,),
        rf"created by{_GO_NAME} {_LOG_PREFIX}{_GO_PLACE}",
        "created by example.org/ferry.moor in goroutine 1\n\t/srv/ferry/dock.go:12 +0x2d",
    ),
    "Go": Form(
        (GO,),
        rf"{_LAST}{_GO_NAME}\([^()]*\) {_LOG_PREFIX}{_GO_PLACE}",
        "example.org/ferry.Dock[...].moor.func1({0x1, 0x2})\n\t/srv/ferry/dock.go:12 +0x1d",
    ),
    "Go's loggers and profiles": Form(
        (GO,),
        rf"{_LAST}{_GO_NAME}(?:\+0x[0-9a-f]+)? {_ROOT}{_GO_PLACE}",
        "example.org/ferry.(*Dock).moor\n\t/srv/ferry/dock.go:12",
    ),
    "Rust's panic": Form(
        (RUST,),
        rf"panicked at (?:'.*', )?{_PATH_START}{_PLACE}",
        "thread 'main' panicked at /srv/ferry/dock.rs:12:9:",
    ),
    "gdb": Form(
        _NATIVE,
        rf"""{_LAST}(?:(?:^|[ "])#[0-9]+|\b0x[0-9a-f]+ in) (?P<function>[^"]*?\(.*?\)) """
        rf"(?:[^()]* )?at {_PATH_START}{_PLACE}",
        "#1  0x00005189 in (anonymous namespace)::moor<int> (berth=0x0)\n    at /srv/ferry/dock.cc:12",
    ),
    "LLDB": Form(
        _NATIVE,
        rf"{_LAST}frame #[0-9]+: [^`]*`{_SYMBOL} at {_PATH_START}{_PLACE}",
        "  * frame #0: 0x00003f6c ferry`Dock::moor(berth=0x0) at /srv/ferry/dock.cc:12:9",
    ),
    "sanitizers": Form(
        _NATIVE,
        rf"{_LAST}#[0-9]+ 0x[0-9a-f]+ in {_SYMBOL} {_ROOT}{_PLACE}",
        "    #0 0x4f5a21 in int ferry::Dock<int>::moor<char>(char*) const /srv/ferry/dock.cc:12:9",
    ),
    "ThreadSanitizer": Form(
        _NATIVE,
        rf"{_LAST}#[0-9]+ {_SYMBOL} {_ROOT}{_PLACE}\S* \(\S+\+0x",
        "    #0 moor(int*) /srv/ferry/dock.cc:12 (ferry+0x446d)",
    ),
    "UndefinedBehaviorSanitizer": Form(
        (C,), rf"{_PLACE}(?::[0-9]+)?: runtime error: ", "/srv/ferry/dock.c:12:9: runtime error: division by zero"
    ),
    "Valgrind": Form(
        _NATIVE,
        rf"{_LAST}\b(?:at|by) 0x[0-9A-F]+: {_SYMBOL} \({_PATH_START}{_PLACE}\)",
        "==41==    at 0x4005F6: int moor<int>(int*) (/srv/ferry/dock.cc:12)",
    ),
    "glibc's assert": Form(
        (C,),
        rf"{_PLACE}: {_SYMBOL}: Assertion [`']",
        "ferry: /srv/ferry/dock.cc:12: int Dock::moor(T*) [with T = int]: Assertion `berth' failed.",
    ),
    "Rust, with short names": Form(
        (RUST,),
        rf"{_LAST}(?:^| )[0-9]+: (?P<function>[^\s:]+) at {_PATH_START}{_PLACE}",
        "   5: moor<u8>\n             at /srv/ferry/dock.rs:12:9",
    ),
    "Rust": Form(
        (RUST,),
        rf"(?P<function>.*::(?:.*[>}}]|\S+)) {_LOG_PREFIX}at {_PATH_START}{_PLACE}",
        "   5: <ferry::Dock<u8> as ferry::Port>::moor::<fn() -> u8>::{closure#0}\n      at /srv/ferry/dock.rs:12:9",
    ),
}

# The frames of a cause are further in than those of the error that wraps it.
CAUSE_FOLLOWS = r"Caused by: |\[cause\]: "
CAUSE_PRECEDES = "The above exception was the direct cause"
