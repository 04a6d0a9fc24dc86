"""Reading the frames of each language, as logs really carry them."""

import json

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
    "in colour": lambda text: "\n".join(f"\x1b[31m{line}\x1b[0m" for line in text.split("\n")),
}
OTHERS = {
    "JavaScript, with no name": ("Error\n    at /app/lib/dock.js:12:7", ("/app/lib/dock.js", 12, None)),
    "Rust's panic": ("thread 'main' panicked at src/dock.rs:12:9:\nno berth", ("src/dock.rs", 12, None)),
    "Go's loggers": ("example.org/ferry/dock.moor\n\t/src/dock/dock.go:12", ("/src/dock/dock.go", 12, "moor")),
}


def test_each_form_has_an_example():
    assert TRACES.keys() | OTHERS.keys() == FORMS.keys()


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("form", TRACES)
def test_the_frames_come_innermost_first(form, carrier):
    found = places_in(CARRIERS[carrier](TRACES[form]))
    names = [place.path.rpartition("/")[2].partition(".")[0].lower() for place in found]
    assert names == ["dock", "port"]
    assert [(place.function, place.line) for place in found] == [("moor", 12), ("arrive", 40)]


@pytest.mark.parametrize("form", OTHERS)
def test_forms_of_one_frame(form):
    assert places_in(OTHERS[form][0]) == [OTHERS[form][1]]


def test_javas_package_gives_the_folder_and_its_cause_is_further_in():
    found = places_in(
        "Wrapped\n\tat a.b.Port.arrive(Port.java:40)\nCaused by: Null\n\tat a.b.Dock.<init>(Dock.java:12)"
    )
    assert found == [("a/b/Dock.java", 12, "Dock"), ("a/b/Port.java", 40, "arrive")]


@pytest.mark.parametrize("carrier", ["plain", "in JSON"])
def test_a_windows_path_has_no_escapes(carrier):
    text = CARRIERS[carrier](r'  File "C:\new\tools\ferry\route.py", line 12, in moor')
    assert places_in(text) == [("C:/new/tools/ferry/route.py", 12, "moor")]


@pytest.mark.parametrize("text", ["E0312 berth.go:88] failed to reserve", "fix dock.py:12 and port.py:40", "a.b:1"])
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
