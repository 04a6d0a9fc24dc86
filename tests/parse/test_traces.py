"""Reading the frames of each language, as logs really carry them."""

import json
from itertools import product

import pytest

from indexer import limits
from indexer.conventions.functions import function_around
from indexer.conventions.traces import FORMS
from indexer.parse.traces import places_in

# Each has the inner frame at line 12 in `moor`, and the outer at line 40 in `arrive`.
TRACES = {
    "Python": """Traceback (most recent call last):
  File "/opt/venv/lib/python3.12/site-packages/ferry/port.py", line 40, in arrive
    self.dock.moor()
  File "/opt/venv/lib/python3.12/site-packages/ferry/dock.py", line 12, in moor
    berth.take()
AttributeError: 'NoneType' object has no attribute 'take'""",
    "Python's fault handler": """Current thread 0x00007f (most recent call first):
  File "/srv/ferry/dock.py", line 12 in moor
  File "/srv/ferry/port.py", line 40 in arrive""",
    "pytest": "ferry/port.py:40: in arrive\n    moor()\nferry/dock.py:12: in moor\n    berth.take()",
    "Java": """java.lang.NullPointerException
\tat org.example.ferry.Dock.moor(Dock.java:12)
\tat ferry@1.2/org.example.ferry.Port$Gate.lambda$arrive$0(Port.java:40)""",
    "JavaScript": """TypeError: Cannot read properties of null
    at Dock.moor [as tie] (/app/node_modules/ferry/lib/dock.js:12:7)
    at async arrive (file:///app/node_modules/ferry/lib/port.mjs:40:3)""",
    "JavaScript in TAP": """not ok 1 - it moors
  location: '/app/test/boat.js:4:1'
  stack: |-
    get moor [as moor] (/app/lib/dock.js:12:7)
    Array.map (<anonymous>)
    async arrive (/app/lib/port.js:40:3)""",
    "JavaScript in Firefox": "moor@https://example.org/ferry/dock.js:12:7\narrive@https://example.org/ferry/port.js:40:3",
    "Ruby": """/gems/ferry-1.2/lib/ferry/dock.rb:12:in 'Ferry::Dock#moor': undefined method (NoMethodError)
\tfrom /gems/ferry-1.2/lib/ferry/port.rb:40:in `block (2 levels) in arrive'""",
    "Go": """goroutine 1 [running]:
example.org/ferry/v2/dock.(*Dock).moor(0x0, {0xc000, 0x3})
\t/root/go/pkg/mod/example.org/ferry/v2@v2.1.0/dock/dock.go:12 +0x1d
example.org/ferry/v2/port.arrive.func1(...)
\t/root/go/pkg/mod/example.org/ferry/v2@v2.1.0/port/port.go:40""",
    "Rust": """   3: ferry::dock::Dock::moor::h0123456789abcdef
             at ./src/dock.rs:12:9
   4: ferry::port::arrive::{{closure}}
             at ./src/port.rs:40:5""",
    "gdb": """#0  moor (berth=0x0, name=0x4006 "aft") at src/dock.c:12
#1  0x0000555555555189 in arrive (port=<optimized out>)
    at src/port.c:40""",
    "sanitizers": """==41==ERROR: AddressSanitizer: heap-use-after-free
    #0 0x4f5a21 in moor /build/ferry/src/dock.c:12:9
    #1 0x4f5b02 in ferry::Port::arrive(int, char const*) /build/ferry/src/port.cc:40:3""",
    "Valgrind": "==41==    at 0x4005F6: moor (dock.c:12)\n==41==    by 0x40061A: arrive (port.c:40)",
}
CARRIERS = {
    "plain": lambda text: text,
    "in a text field": lambda text: text.replace("\n", " "),
    "copied from a page": lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
    "with CRLF": lambda text: text.replace("\n", "\r\n"),
    "behind prefixes": lambda text: "\n".join(f"Mar 4 04:17:04 n4 app[42]: {line}" for line in text.split("\n")),
    "in JSON": lambda text: json.dumps({"level": "error", "stack": text}),
    "in JSON twice": lambda text: json.dumps({"log": json.dumps({"stack": text})}),
    "in a syslog": lambda text: text.replace("\n", "#012").replace("\t", "#011"),
    "in colour": lambda text: "\n".join(f"\x1b[31m{line}\x1b[0m" for line in text.split("\n")),
}
FOLDERS = ["/srv/ferry/", "/srv/My Old App/ferry/", "C:\\Program Files (x86)\\new\\ferry\\", "/home/o'neil/ferry/"]


# Nothing but their order binds the two lines of these, so with a prefix between them they would be any two words.
UNREAD = {("Go's loggers and profiles", "behind prefixes"), ("Rust, with short names", "behind prefixes")}


@pytest.mark.parametrize(("form", "carrier"), [pair for pair in product(FORMS, CARRIERS) if pair not in UNREAD])
def test_the_example_of_each_form(form, carrier):
    _, pattern, example, _ = FORMS[form]
    (place,) = places_in(CARRIERS[carrier](f"It stopped\n  here\n{example}"))
    assert "ferry/dock." in place.path.lower()
    assert (place.line, place.function) == (12, "moor" if "<function>" in pattern else None)


@pytest.mark.parametrize("form", FORMS)
def test_no_other_form_reads_an_example_first(form, monkeypatch):
    whole = places_in(FORMS[form].example)
    monkeypatch.setattr("indexer.parse.traces.FORMS", {form: FORMS[form]})
    assert places_in(FORMS[form].example) == whole != []


@pytest.mark.parametrize("carrier", ["plain", "in a text field", "in JSON", "in JSON twice"])
@pytest.mark.parametrize("folder", FOLDERS)
def test_any_folder_will_do(folder, carrier):
    for name, form in FORMS.items():
        (usual,) = places_in(form.example)
        found = places_in(CARRIERS[carrier](form.example.replace("/srv/ferry/", folder)))
        assert [(place.path.split("/")[-2:], *place[1:]) for place in found] == [
            (usual.path.split("/")[-2:], *usual[1:])
        ], name


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("form", TRACES)
def test_the_frames_come_innermost_first(form, carrier):
    found = places_in(CARRIERS[carrier](TRACES[form]))
    names = [place.path.rpartition("/")[2].partition(".")[0].lower() for place in found]
    assert names == ["dock", "port"]
    assert [(place.function, place.line) for place in found] == [("moor", 12), ("arrive", 40)]


@pytest.mark.parametrize(
    ("frame", "function"),
    [
        ("a.org/ferry.Set[...].moor(...)\n\t/a/dock.go:1", "moor"),
        ("a.org/ferry.arrive[...].moor-range1.func2.3(...)\n\t/a/dock.go:1", "moor"),
        ("a.org/ferry.(*Set[...]).moor-fm()\n\t/a/dock.go:1", "moor"),
        ("a.org/ferry.init.0()\n\t/a/dock.go:1", "init"),
        ("a.org/ferry.init.func1()\n\t/a/dock.go:1", None),
        ("a.org/ferry.glob..func1()\n\t/a/dock.go:1", None),
        ('#0 moor (why=0x1 "at (sea #2 ") at dock.c:1', "moor"),
        ("#0 0x1 in moor.part.0.cold /a/dock.c:1", "moor"),
        ("#0 0x1 in std::string Dock::moor[abi:cxx11](void (*)(int)) const & /a/dock.cc:1", "moor"),
        ("#0 0x1 in moor(int)::{lambda(int)#1}::operator()(int) const /a/dock.cc:1", "moor"),
        ("#0 0x1 in moor()::$_0::operator()() const /a/dock.cc:1", "moor"),
        ("#0 0x1 in Dock<int>::operator<<(int) /a/dock.cc:1", None),
        ("#0 0x1 in Dock::operator bool() const /a/dock.cc:1", None),
        ("#0 0x1 in Dock::~Dock() /a/dock.cc:1", "Dock"),
        ("#0 0x1 in raise (/lib/libc.so.6+0x1)\n#1 0x2 in moor /a/dock.c:1", "moor"),
        ("1: 0x55 - ferry[451b90c5]::moor::<alloc::string::String>::{closure#0}\n at src/dock.rs:1:1", "moor"),
        ("1: core::panic\n2: ferry::impl$0::moor::closure$0\n at .\\src\\dock.rs:1", "moor"),
        ("1: core::panic\n2: {closure#0}\n at ./src/dock.rs:1:1", None),
        ("at Socket.<anonymous> (/a/dock.js:1:1)", None),
        ("at Array.map (<anonymous>)\nat /a/dock.js:1:1", None),
        ("at Dock.get $size [as size] (http://localhost/dock.ts?t=17:1:1)", "$size"),
        ("at eval (eval at moor (/a/(shop)/dock.js:1:1), <anonymous>:1:1)", "moor"),
        ("at a.Dock.$anonfun$moor$1(Dock.scala:1)", "moor"),
        ("at a.Dock.lambda$new$0(Dock.java:1)", "Dock"),
        ("at a.Dock.<clinit>(Dock.java:1)", None),
        ("dock.rb:1:in `block in <class:Dock>'", None),
        ("dock.rb:1:in 'Integer#/'\nfrom dock.rb:1:in 'Dock#moor!'", "moor"),
        ("File /a/dock.py:1, in moor.<locals>.<lambda>()", "moor"),
        ('File "<string>", line 1, in <module>\nFile "dock.py", line 1, in closure', "closure"),
        ('File "dock.py", line 1, in größe', "größe"),
    ],
)
def test_the_name_is_the_one_in_the_source(frame, function):
    assert [place.function for place in places_in(frame)] == [function]


def test_pythons_cause_is_further_in_but_an_error_that_was_handled_is_not():
    def lines(joint):
        text = f'File "dock.py", line 1, in moor\n{joint}\nFile "dock.py", line 2, in arrive'
        return [place.line for place in places_in(text)]

    assert lines("The above exception was the direct cause of the following exception:") == [1, 2]
    assert lines("During handling of the above exception, another exception occurred:") == [2, 1]


def test_a_relative_windows_path_and_an_escaped_line_end_are_told_apart():
    assert places_in(r"tests\new.py:12: in moor") == [("tests/new.py", 12, "moor")]
    assert places_in(r"\n    tie()\new.py:12: in moor") == [("ew.py", 12, "moor")]


@pytest.mark.parametrize(
    "filler", ["\\", "(", "<", "a.b", "at ", "#1 0x1 in ", "::", "> ", "[0;", "a.go:1 ", "a.rs:1("]
)
def test_a_frame_is_found_behind_a_line_as_long_as_the_limit(filler):
    frame = "\nat moor (/a/dock.js:12:1)"
    text = (filler * limits.PASTED_CHARACTERS)[: limits.PASTED_CHARACTERS - len(frame)] + frame
    assert places_in(text) == [("/a/dock.js", 12, "moor")]


def test_javas_package_gives_the_folder_and_its_cause_is_further_in():
    found = places_in(
        "Wrapped\n\tat a.b.Port.arrive(Port.java:40)\nCaused by: Null\n\tat a.b.Dock.<init>(Dock.java:12)"
    )
    assert found == [("a/b/Dock.java", 12, "Dock"), ("a/b/Port.java", 40, "arrive")]


@pytest.mark.parametrize("carrier", ["plain", "in JSON"])
def test_a_windows_path_has_no_escapes(carrier):
    text = CARRIERS[carrier](r'  File "C:\new\tools\ferry\route.py", line 12, in moor')
    assert places_in(text) == [("C:/new/tools/ferry/route.py", 12, "moor")]


@pytest.mark.parametrize(
    "text",
    [
        "E0312 berth.go:88] failed to reserve",
        "04:17:04.120 /src/berth.go:88: failed",
        "fix dock.py:12 and port.py:40",
        "a.b:1",
        "ferry/dock.py:12: DeprecationWarning: use tie",
        "ferry/dock.py:12: Failed to connect",
        "see #12 and dock.c:40",
        "look at the loop in dock.js:12",
        "set it in dock.py in the shop: 2 -> 3 ropes",
    ],
)
def test_a_place_in_a_log_line_is_no_frame(text):
    assert places_in(text) == []


def test_frames_past_the_limit_are_dropped_from_the_outside():
    def trace(count):
        return "".join(f"\tat a.Dock.moor(Dock.java:{line})\n" for line in range(1, count + 1))

    most = limits.TRACE_FRAMES
    assert places_in(trace(most))[-1].line == places_in(trace(most + 1))[-1].line == most


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        ("a.c", "static int *moor(int berth)\n{\n\tif (x)", "moor"),
        ("a.c", "void\nmoor(int berth) {\nout:", "moor"),
        ("a.cc", "void Dock::moor(int berth) {\n  tie();", "moor"),
        ("a.c", "int moor(void) {\n}\nint arrive(void);", None),
        ("a.go", "func (d *Dock) moor() error {\n\tgo func() {", "moor"),
        ("a.go", "func moor() {\n}\nvar x = 1", None),
        ("a.py", "class Dock:\n    async def moor(self):\n        default = 1", "moor"),
        ("a.rb", "  def self.moor(berth)\n    tie", "moor"),
        ("a.rs", "    pub(crate) async fn moor<T>(&self) {\n        tie();", "moor"),
        ("A.java", "    public List<String> moor(int berth) {\n        return tie(berth,", "moor"),
        ("a.js", "export async function moor(berth) {\n  if (berth) {", "moor"),
        ("a.ts", "const moor = async (berth: Berth) => {\n  tie()", "moor"),
        ("a.ts", "  private moor(berth: Berth): void {\n    while (wet) {", "moor"),
        ("a.txt", "def moor():\n    pass", None),
    ],
)
def test_the_function_around_a_line(path, code, name):
    lines = code.split("\n")
    assert function_around(path, lines, len(lines)) == name
