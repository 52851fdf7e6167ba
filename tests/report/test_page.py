import base64
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import jinja2
import matplotlib
import numpy as np
import pytest

from enginear.audio.recording import Recording
from enginear.report import page, spectrogram
from enginear.report.plots import drawing, embedded


@pytest.fixture
def _named_template(monkeypatch):
    child = jinja2.DictLoader(
        {"named.html": '{% extends "base.html" %}{% block title %}{{ name }}{% endblock %}'}
    )
    monkeypatch.setattr(page._TEMPLATES, "loader", jinja2.ChoiceLoader([child, page._TEMPLATES.loader]))


def titled(title):
    with drawing() as figure:
        figure.subplots().set_title(title)
        return embedded(figure)


def draw_spectrogram(axes, samples, rate_hz):
    spectrogram.draw_spectrogram(axes, Recording(samples, rate_hz), duration_s=len(samples) / rate_hz)


def texts(uri):
    svg = ElementTree.fromstring(base64.b64decode(uri.partition(",")[2]))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.usefixtures("_named_template")
def test_a_name_stays_text_and_can_be_saved(tmp_path):
    page.write_page(tmp_path / "a.html", page.render("named.html", name=Path("<b>泵\udcff.wav")))
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<h1>&lt;b&gt;泵\\udcff.wav</h1>" in html
    assert "<b>" not in html


def test_the_page_may_load_nothing_from_elsewhere():
    html = page.render("base.html")
    assert html.startswith("<!DOCTYPE html>")
    assert "default-src 'none'" in html
    assert "http:" not in html
    assert "https:" not in html


@pytest.mark.parametrize("label", [r"$5 \nonsense$", "軸受の傷", "محمل", "बेयरिंग", "a<b & c"])
def test_a_label_reaches_the_browser_as_typed(label):
    with warnings.catch_warnings(action="error"):
        assert label in texts(titled(label))


def test_a_control_character_does_not_break_the_image():
    assert r"a\x07b" in texts(titled("a\x07b"))


@pytest.mark.slow
def test_threads_draw_the_same_figures_and_leave_the_settings_alone():
    names = [f"${n}$" for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(titled, names)) == [titled(name) for name in names]
    assert matplotlib.rcParams["text.parse_math"]


def test_a_spectrogram_shows_a_tone_at_its_frequency():
    with drawing() as figure:
        axes = figure.subplots()
        draw_spectrogram(axes, np.sin(2 * np.pi * 3000 * np.arange(88_200) / 44_100), 44_100)
    image = axes.images[0]
    assert tuple(image.get_extent()) == (0, 2, 0, 8000)
    rows = image.get_array().mean(axis=1)
    assert rows.argmax() / len(rows) * 8000 == pytest.approx(3000, abs=30)


@pytest.mark.parametrize("n_samples", [5, 16_000])
def test_silence_can_be_drawn(n_samples):
    with warnings.catch_warnings(action="error"), drawing() as figure:
        draw_spectrogram(figure.subplots(), np.zeros(n_samples, np.float32), 16_000)
        assert "Time (s)" in texts(embedded(figure))
