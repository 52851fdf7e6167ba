"""The Python examples of the README and the docs run as they are written, and their links lead somewhere."""

import re
import runpy
import shutil
import textwrap
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import typer

import enginear
from enginear.cli import build_app
from enginear.datasets.simulated import RATE_HZ, simulate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
TRAINED = "healthy", "rotor-unbalance"  # and not "bearing", so that examples which print a reason do


def examples(page):
    """Each padded to its place, so that a traceback gives the page's own line."""
    text = page.read_text(encoding="utf-8")
    return ["\n" * text.count("\n", 0, m.start(2)) + textwrap.dedent(m[2]) for m in BLOCK.finditer(text)]


def write_m4a(path, samples):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", rate=RATE_HZ, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.sample_rate = RATE_HZ
        container.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Every file that an example names."""
    folder = tmp_path_factory.mktemp("docs")
    for label in TRAINED:
        (recordings := folder / "recordings" / label).mkdir(parents=True)
        for seed in range(8):
            soundfile.write(recordings / f"{seed}.wav", simulate(label, seed=seed, duration_s=2), RATE_HZ)
    enginear.train(folder / "recordings", jobs=1).save(folder / "pump.enginear")
    healthy, faulty = (simulate(label, seed=100, duration_s=12) for label in ("healthy", "bearing"))
    write_m4a(folder / "healthy.m4a", healthy[: 4 * RATE_HZ])
    write_m4a(folder / "today.m4a", faulty[: 4 * RATE_HZ])
    soundfile.write(folder / "night-shift.flac", np.concatenate([healthy, faulty]), RATE_HZ)
    return folder


@pytest.fixture
def scratch(files, tmp_path, monkeypatch):
    """A scratch folder to work in, and a microphone that plays a file."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "scratch"))
    monkeypatch.setattr(
        enginear, "open_microphone", lambda *_, **__: enginear.Recording(Path("night-shift.flac")).open()
    )


def test_no_example_is_passed_over():
    fences = re.compile(r"(?:```|~~~) *py", re.IGNORECASE)
    counts = {page: len(fences.findall(page.read_text(encoding="utf-8"))) for page in PAGES}
    assert {page: len(examples(page)) for page in PAGES} == counts
    assert any(counts.values())


@pytest.mark.slow
# scikit-learn turns a fit or a score that failed into a warning.
@pytest.mark.filterwarnings("error::UserWarning", "error::sklearn.exceptions.FitFailedWarning")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_examples_run(page, scratch, capsys):
    defined = {}
    for example in examples(page):  # later ones may use what earlier ones on the page defined
        exec(compile(example, page, "exec"), defined)
        assert bool(capsys.readouterr().out.strip()) == ("print(" in example), example.strip()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        links = re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_generated_tables_are_current():
    refreshed = runpy.run_path(str(ROOT / "docs" / "tables.py"))["refreshed"]
    texts = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
    assert any("<!-- generated:" in text for text in texts.values())
    assert [name for name, text in texts.items() if refreshed(text) != text] == [], "Run docs/tables.py"


def test_commands_in_the_docs_have_their_options():
    commands = typer.main.get_command(build_app([])).commands
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", " ")
    shown = {
        (command, option)
        for command, rest in re.findall(rf"enginear ({'|'.join(commands)}) ([^`#\n]*)", text)
        for option in re.findall(r"--[a-z-]+", rest)
    }
    known = {(name, x) for name, command in commands.items() for one in command.params for x in one.opts}
    assert shown
    assert {pair for pair in shown - known if pair[1] != "--help"} == set()


def test_ci_runs_the_test_command_of_the_readme():
    for path in ROOT / "README.md", ROOT / ".ci" / "run":
        assert re.search(r"^make test( |$)", path.read_text(encoding="utf-8"), re.MULTILINE)


def test_files_that_the_developers_page_names_exist():
    page = (ROOT / "docs/internals/development.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`([\w/]+(?:\.py|\.js|/))`", page))
    folders = "src", "tests", "benchmarks", "types"
    paths = [ROOT / name for name in folders] + [
        path for name in folders for path in (ROOT / name).rglob("*")
    ]
    assert named
    assert [name for name in named if not any(path.match(name) for path in paths)] == []


def test_pages_that_the_code_names_exist():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/*.py"), *ROOT.glob("deploy/*.*")]
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
