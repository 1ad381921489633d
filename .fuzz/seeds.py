"""Usage: seeds.py FOLDER. Writes first inputs and a dictionary for each fuzz target.

The inputs come from the fixtures and from the samples in the tests. A dictionary holds the short strings in a
parser's source, which the fuzzer would take long to guess.
"""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = "crates/testkit/fixtures"
EXAMPLES = "crates/diagnostics/tests/examples"
# Comments and characters come first, so that a quote in one starts no string.
RUST_STRING = re.compile(r"""//[^\n]*|'\\?.'|\br(#*)"(.*?)"\1|"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}

# What tells each kind of sample from the other strings in a test.
SCRIPTS = {
    "Makefile": r"(?m)^\t",
    "justfile": r"(?m)^[\w@-]+.*:.*\n +\S",
    "Taskfile.yml": r"tasks:",
    "package.json": r'"scripts"',
    "composer.json": r'"scripts"',
    "deno.json": r'"tasks"',
    "a.sh": r"(?s)\n.*(rm |\$)",
    "a.ps1": r"\b[A-Z][a-z]+-[A-Z]|\$env:",
    "a.bat": r"(?i)@echo|%\w+%| /[sq]\b",
    "a.py": r"import \w|def |shutil|os\.",
    "a.js": r"require\(|const |=>",
    "a.rb": r"FileUtils|puts ",
    "a": r"^#!",
}
MANIFESTS = {
    "package.json": r'"(scripts|workspaces|devDependencies)"',
    "tsconfig.json": r'"(references|compilerOptions|extends)"',
    "Makefile": r"(?m)^\t",
    "pyproject.toml": r"\[(tool|project|dependency-groups)",
    "Cargo.toml": r"\[(package|workspace)",
    "tox.ini": r"\[(tox|testenv|flake8)",
    "setup.cfg": r"\[(tool:|mypy|flake8)",
    "go.mod": r"^module ",
    "go.work": r"\buse \(",
    "pnpm-workspace.yaml": r"packages:",
    ".pre-commit-config.yaml": r"repos:",
}
SOURCES = {
    "manifest": ["crates/detect/src/**/*.rs"],
    "output": ["crates/diagnostics/src/formats/**/*.rs", "crates/diagnostics/src/shared/*.rs"],
    "patch": ["crates/agent/src/**/*patch.rs"],
    "payload": ["crates/agent/src/*/events.rs", "crates/agent/src/*/tools.rs"],
    "report": ["crates/diagnostics/src/report/*.rs"],
    "script": [f"crates/guard/src/{folder}/**/*.rs" for folder in ["programs/runners", "windows", "code"]],
    "shell": ["crates/guard/src/shell/*.rs", "crates/guard/src/windows/**/*.rs"],
    "transcript": ["crates/agent/src/*/transcript/*.rs"],
}

Seeds = Iterable[str | bytes]


def contents(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        files = [file for file in sorted(ROOT.glob(pattern)) if file.is_file()]
        if not files:
            sys.exit(f"no file matches {pattern}")
        yield from (file.read_bytes() for file in files)


def lines(*patterns: str) -> list[str]:
    return [line for content in contents(*patterns) for line in content.decode().splitlines()]


def rust_strings(*patterns: str) -> Iterator[str]:
    for content in contents(*patterns):
        for _, raw, escaped in RUST_STRING.findall(content.decode()):
            joined = re.sub(r"\\\n\s*", "", escaped)
            if text := raw or re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), joined):
                yield text


def rust_json(*patterns: str) -> Iterator[str]:
    """The objects in `json!` macros, with a string in place of each variable. Others are left out."""
    for content in contents(*patterns):
        for body in content.decode().split("json!(")[1:]:
            body = re.sub(r'("\s*:\s*\[?)(?!true|false|null)[a-z_&][\w.]*(\([^()]*\))?', r'\1"x"', body)
            try:
                value, _ = json.JSONDecoder().raw_decode(re.sub(r",(\s*[}\]])", r"\1", body))
            except ValueError:
                continue
            if isinstance(value, dict):
                yield json.dumps(value, separators=(",", ":"))


def checkpoint() -> Seeds:
    store = f"{FIXTURES}/checkpoints-v1/store"
    yield from (b"index\n" + index[:-4] for index in contents(f"{store}/index"))
    yield from (b"usage\n" + usage for usage in contents(f"{store}/usage"))
    yield from (b"turn\n" + turn for turn in contents(f"{store}/turns/*"))
    # A store at rest has no calls and no session, so the fixture has none.
    turn = "00000000000000000001-a"
    changes = [change for _, change in json.loads(lines(f"{store}/turns/*")[1])["step"]["changes"]]
    entry = {"touched": 1, "is_settled": True, "is_in_git": False, "skip": None}
    call = {"id": "b", "key": "k", "turn": turn, "time": 2, "command": "tidy", "outside_effects": []}
    call |= {"may_change_any_file": True, "is_sweeping": False, "folders": ["tools"]}
    call["files"] = [{"path": change["path"], "state": change["before"], **entry} for change in changes]
    records = [
        {"call_began": call},
        {"call_ended": {"key": "k", "time": 3, "changes": changes}},
        {"turn_ended": {"turn": turn, "time": 4}},
    ]
    for count in range(1, 4):
        yield "calls\n" + "".join(json.dumps(record) + "\n" for record in records[:count])
    session = {"turn": turn, "is_stopped": False, "last_checkpoint": 1, "wait": {"secs": 0, "nanos": 0}}
    yield "session\n" + json.dumps(session)


def frontmatter() -> Seeds:
    yield from contents("src/commands/init/starter/*", f"{FIXTURES}/baselines/*.json")
    yield 'checks: [&a x.sh, {file: "*.md", dependencies: *a}]'


def manifest() -> Seeds:
    texts = list(rust_strings("crates/detect/src/ecosystems/**/*.rs"))
    files = [f"{name}\n{text}" for text in texts for name, sign in MANIFESTS.items() if re.search(sign, text)]
    yield from files
    yield from (f"{one}\0{other}" for one, other in pairwise(files))
    yield from (f"{one}\0packages/a/{other}" for one, other in pairwise(files))


def output() -> Seeds:
    for expected in sorted(ROOT.glob(f"{EXAMPLES}/*/*.expected")):
        streams = [expected.with_suffix(suffix) for suffix in [".stdout", ".stderr"]]
        yield b"\0".join(stream.read_bytes() if stream.exists() else b"" for stream in streams)


def patch() -> Seeds:
    texts = rust_strings("crates/agent/src/**/*patch.rs", "crates/guard/tests/guard/patches.rs", "tests/agents/*.rs")
    return (text for text in texts if "***" in text or "apply_patch" in text)


def payload() -> Seeds:
    yield from contents(f"{FIXTURES}/payloads/*")
    yield from (text for text in rust_json("tests/**/*.rs", "crates/agent/src/**/*.rs") if "hook_event_name" in text)


def redaction() -> Seeds:
    return contents("crates/secrets/src/tests/*", "crates/secrets/src/token_formats.rs")


def report() -> Seeds:
    yield from contents(f"{EXAMPLES}/*/*.report")
    texts = rust_strings("crates/diagnostics/tests/reports.rs", "tests/cli/reports.rs")
    yield from (text for text in texts if text.startswith(("{", "<")))


def script() -> Seeds:
    tests = [f"crates/guard/tests/guard/{name}.rs" for name in ["runners", "scripts", "windows", "control_flow"]]
    for text in rust_strings(*tests):
        for name, sign in SCRIPTS.items():
            if re.search(sign, text):
                recipes = re.findall(r'(?m)(?:^ {0,2}|")([a-z][\w:-]*)(?:"| [^:\n]*)?:', text)
                yield from (f"{name} {recipe}\n{text}" for recipe in ["", *([] if name[0] == "a" else recipes)])


def shell() -> Seeds:
    inputs = (json.loads(line)["input"] for line in lines(f"{FIXTURES}/guard/cases.jsonl") if line)
    yield from (call.get("command") or call.get("content") or "" for call in inputs)
    yield from (line for line in lines("docs/rules.md") if not line.startswith(("#", "`")))


def trail() -> Seeds:
    return contents(f"{FIXTURES}/trail-v1/**/*", f"{FIXTURES}/legacy/**/*")


def transcript() -> Seeds:
    records = lines(f"{FIXTURES}/transcripts/*.jsonl")
    yield from ("\n".join(records[start : start + 2]) + "\n" for start in range(0, len(records), 2))
    records = list(rust_json("tests/cli/transcripts.rs", "tests/cli/digest.rs", "tests/cli/agent_input.rs"))
    headers = ['{"type":"session_meta","payload":{}}', '{"projectHash":"x"}', '{"type":"session.start","data":{}}']
    for header in ["{}", *headers]:
        yield from ("\n".join([header, *records[start : start + 4], ""]) for start in range(0, len(records), 4))


def dictionary(target: str) -> str:
    words = {text.encode() for text in rust_strings(*SOURCES.get(target, []))} | {"é".encode(), b"9" * 20}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in sorted(words) if len(word) <= 40)
    return "".join(f'"{word}"\n' for word in escaped)


def main(folder: Path) -> None:
    targets: list[Callable[[], Seeds]] = [checkpoint, frontmatter, manifest, output, patch, payload]
    targets += [redaction, report, script, shell, trail, transcript]
    for seeds in targets:
        corpus = folder / seeds.__name__
        corpus.mkdir(parents=True, exist_ok=True)
        corpus.with_suffix(".dict").write_text(dictionary(seeds.__name__))
        for seed in seeds():
            content = seed.encode() if isinstance(seed, str) else seed
            (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
