"""Folders in DCASE's layouts, with simulated sound."""

import csv
from pathlib import Path

import numpy as np
import pytest
import soundfile

import enginear
from enginear.datasets.dcase import Clip, Section, find_sections, is_dcase
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.errors import BadDataset
from enginear.evaluation.dcase.result import DcaseEvaluation, Scored
from tests.codes import raises


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names):
    for seed, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        condition = "bearing" if "anomaly" in name else "healthy"
        soundfile.write(name, simulate(condition, seed=seed, duration_s=2), RATE_HZ)


def write_2020():
    write(
        *(f"fan/train/normal_id_0{unit}_0000000{n}.wav" for unit in (0, 2) for n in range(3)),
        *(f"fan/test/{kind}_id_0{unit}_00000000.wav" for unit in (0, 2) for kind in ("normal", "anomaly")),
    )


def rows(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


def evaluation_of(edition, *machines):
    """Each machine is (name, section, {domain: (normal scores, anomalous scores)})."""
    sections = []
    for machine, section, domains in machines:
        scored = tuple(
            Scored(Clip(Path(f"{domain}{kind}{score}.wav"), section, domain, bool(kind)), score, score >= 1)
            for domain, sides in domains.items()
            for kind in (0, 1)
            for score in sides[kind]
        )
        sections.append((Section(machine, section, edition, (), ()), scored))
    return DcaseEvaluation("default", edition, tuple(sections), ())


SHIFTED = {"source": ([1, 2], [3, 4]), "target": ([5, 7], [6, 8])}


def partial(caught_first):
    """Of a curve that is flat up to 10% of false alarms."""
    return 0.5 * (1 + (0.1 * caught_first - 0.005) / 0.095)


def test_2020_averages_units_and_then_machine_types():
    perfect, half = {None: ([1], [2])}, {None: ([1, 3], [0, 4])}
    found = evaluation_of(
        "2020", ("fan", "id_00", perfect), ("fan", "id_02", half), ("pump", "id_00", perfect)
    )
    assert found.machines["fan"].auc == 0.75
    assert found.overall.auc == 0.875
    assert found.overall.partial_auc == pytest.approx((3 + partial(0.5)) / 4)


def test_2021_scores_each_domain_apart():
    found = evaluation_of("2021", ("fan", "section_00", SHIFTED))
    assert [(one.domain, one.auc) for one in found.figures] == [("source", 1), ("target", 0.75)]
    assert found.overall.score == pytest.approx(4 / (1 + 1 + 1 / 0.75 + 1 / partial(0.5)))
    assert "decision_result_fan_section_00_target_test.csv" in [x.name for x in found.write_submission("out")]


def test_2022_ranks_a_domains_normal_clips_against_all_anomalies():
    found = evaluation_of("2022", ("fan", "section_00", SHIFTED))
    assert [(one.domain, one.auc) for one in found.figures] == [
        ("source", 1),
        ("target", 3 / 8),
        (None, 11 / 16),
    ]
    assert found.overall.score == pytest.approx(3 / (1 + 8 / 3 + 1 / partial(0.25)))


def test_a_missing_figure_gives_no_mean():
    found = evaluation_of("2020", ("fan", "id_00", {None: ([1], [2])}), ("fan", "id_02", {None: ([1], [])}))
    assert found.overall.score is None


@pytest.mark.parametrize(
    ("test", "edition", "domain", "is_anomaly"),
    [
        ("target_test/section_00_target_test_anomaly_0001.wav", "2021", "target", True),
        ("source_test/section_00_source_test_0001.wav", "2021", "source", None),
        ("test/section_00_source_test_normal_0001_m-n_W_anomaly.wav", "2022", "source", False),
        ("test/section_00_0001.wav", "2022", None, None),
    ],
)
def test_names_of_later_years(test, edition, domain, is_anomaly):
    write("dev/fan/train/section_00_target_train_normal_0000_vel_6.wav", f"dev/fan/{test}")
    Path("dev/fan/attributes_00.csv").write_text("file_name,d1p\n")
    [section] = find_sections(Path("dev"))
    assert (section.machine, section.edition, len(section.train)) == ("fan", edition, 1)
    assert (section.test[0].domain, section.test[0].is_anomaly) == (domain, is_anomaly)


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("fan/test/normal_id_04_00000000.wav", "dcase-without-training"),
        ("fan/train/anomaly_id_00_00000009.wav", "dcase-anomaly-in-training"),
        ("fan/test/normal_id_00_00000000 (copy).wav", "dcase-misnamed"),
        ("fan/test/id_00_00000000.wav", "dcase-partly-labelled"),
        ("pump/train/normal_id_00_00000000.wav", "dcase-without-tests"),
    ],
)
def test_a_folder_that_would_give_a_wrong_figure_is_refused(extra, code):
    write_2020()
    write(extra)
    with raises(BadDataset, code):
        find_sections(Path())


def test_other_folders_are_not_taken_for_dcase():
    write("data/train/healthy/1.wav", "data/test/healthy/2.wav")
    assert not any(map(is_dcase, map(Path, ["data", "data/train", ".", "nowhere"])))


@pytest.mark.slow
def test_the_command_scores_each_unit_with_its_own_model(run):
    write_2020()
    ran = run("evaluate", "fan", "--json", "--submission", "out", "--report", "fan.html", "--jobs", 1)
    assert [(one["section"], one["auc"]) for one in ran.lines[0]["figures"]] == [("id_00", 1), ("id_02", 1)]
    model = enginear.train({"normal": sorted(Path("fan/train").glob("*id_02*"))})
    assert rows("out/anomaly_score_fan_id_02.csv") == [
        [path.name, str(model.diagnose(path).novelty)] for path in sorted(Path("fan/test").glob("*id_02*"))
    ]
    assert len(list(Path("out").iterdir())) == 2
    assert "fan id_02" in Path("fan.html").read_text()
    assert "100.00%" in run("evaluate", "fan", "--recipe", "paper", "--jobs", 1).out
    assert run("evaluate", "fan", "--shots", 1).code == run("evaluate", "out", "--submission", "x").code == 2


@pytest.mark.slow
def test_an_evaluation_set_gets_a_score_for_every_clip():
    write(
        *(f"fan/train/section_00_source_train_normal_000{n}.wav" for n in range(4)),
        *(f"fan/test/section_00_000{n}.wav" for n in range(2)),
    )
    for name in "train/section_00_source_train_normal_0003.wav", "test/section_00_0001.wav":
        soundfile.write(f"fan/{name}", np.zeros(RATE_HZ), RATE_HZ)
    found = enginear.evaluate_dcase("fan")
    assert (found.overall.score, [note.code for note in found.notes]) == (
        None,
        ["clips-left-out", "clips-unjudged"],
    )
    scores, decisions = map(rows, found.write_submission("out"))
    assert float(scores[0][1]) < float(scores[1][1])
    assert decisions == [["section_00_0000.wav", "0"], ["section_00_0001.wav", "1"]]
