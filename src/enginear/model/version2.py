"""Migrate a model file of format 2, which enginear 0.2 wrote. No other module knows that format.

Its held-out distances become the units of the detector, with one cue for each view that it measured.
"""

import hashlib

import numpy as np

from enginear.arrays import Floats
from enginear.features.feature_set import FeatureSet
from enginear.model.archive import Arrays, Header, pack
from enginear.recipe import Recipe
from enginear.values import from_plain

# Its distances were of these views, in the order of the file's views. Two rises and the misfit followed.
_MEASURED = {"balance", "unsteadiness", "tones", "tonality", "modulation", "beating", "rhythm", "impacts"}
_MEASURED |= {"roughness", "knocking", "glide", "contour"}
# It pooled windows by their power, which in these views gives other numbers than today's median does.
_OF_BURSTS = {"burstiness", "crest"}
# Format 2 judged a segment's few views separately from a window's many, so they become single cues. This
# scale puts the match limit where one of them is 30% over its old limit, which passed about as much sound as
# 0.2 did.
_SEGMENT_UNITS = 0.45 * 1.3
_WITHOUT_EXCUSES = 1.2  # raises the healthy condition's alarm limit, to replace the exceptions that 0.2 had
_N_PEAK_BANDS = 72
_SCATTER_MARGIN = 4  # by which it widened a single window's limits


def migrate(header: Header, arrays: Arrays) -> tuple[Header, Arrays]:
    views, baseline_views = tuple(header["views"]), tuple(header["baseline_views"])
    columns = FeatureSet(from_plain(header["recipe"], Recipe), views, baseline_views).profile_columns
    migrated = {key: array for key, array in arrays.items() if key.startswith(("scaling.", "hmm."))}
    detectors = []
    for number, stored in enumerate(header["novelty"]):
        old = {key.rsplit(".")[-1]: array for key, array in arrays.items() if f"novelty.{number}." in key}
        cues, units = _window_cues(views, old, columns)
        profiles = np.zeros((len(stored["names"]), max(own.stop for own in columns.values())), np.float32)
        profiles[:, : old["references"].shape[1]] = old["references"]
        ceiling, n_windows = np.full(_N_PEAK_BANDS, -np.inf), 1.0
        if stored["baseline"]:
            key, n_windows = f"baseline.{number}", stored["baseline"]["n_windows"]
            profiles[:, old["references"].shape[1] :] = arrays[f"{key}.signatures"]
            ceiling = arrays[f"{key}.ceiling"]
            more_cues, more_units = _segment_cues(baseline_views, arrays, key, n_windows)
            more_units *= _SEGMENT_UNITS / stored["edge"]
            cues, units = cues + more_cues, np.concatenate([units, more_units], axis=-1)
        detectors.append(
            {
                **{key: stored[key] for key in ("names", "edge")},
                "alarm": stored["alarm"] * (_WITHOUT_EXCUSES if stored["baseline"] else 1),
                "cues": cues,
                "misfit_units": [float(old["typical"][0, -1]), float(old["typical"][:2, -1].max())],
                "n_windows": n_windows,
                "levels_db": [stored["loudest_db"]] * 2,
            }
        )
        migrated |= {
            f"detector.{number}.profiles": profiles,
            f"detector.{number}.weights": np.ones(profiles.shape[1], np.float32),
            f"detector.{number}.units": units,
            f"detector.{number}.ceiling": ceiling,
        }
    fingerprint = hashlib.sha256(b"2 %b" % pack(header, arrays)).hexdigest()[:16]
    kept = {key: value for key, value in header.items() if key != "novelty"}
    fingerprints = [*header["former_fingerprints"], fingerprint]
    return {**kept, "version": 3, "detectors": detectors, "former_fingerprints": fingerprints}, migrated


def _window_cues(
    views: tuple[str, ...], old: Arrays, columns: dict[str, slice]
) -> tuple[list[Header], Floats]:
    """Format 2 allowed for the changes that speech causes in each column.

    That becomes the unit under speech.
    """
    measured = [view for view in views if view in _MEASURED]
    quiet = old["typical"][0, : len(measured)].astype(np.float64)
    forgiven = np.abs(old["leeway"][:2]).max(axis=(0, 1))
    by_voices = np.array([np.sqrt(np.mean(forgiven[columns[view]] ** 2)) for view in measured])
    talked_over = np.hypot(old["typical"][:2, : len(measured)].max(axis=0), by_voices)
    return [_cue(view, "joint") for view in measured], np.array([[quiet] * 2, [talked_over] * 2])


def _segment_cues(
    views: tuple[str, ...], arrays: Arrays, key: str, n_windows: float
) -> tuple[list[Header], Floats]:
    kept = [number for number, view in enumerate(views) if view not in _OF_BURSTS]
    typical, scatter = arrays[f"{key}.typical"][0][:, kept], np.abs(arrays[f"{key}.scatter"][0, kept])
    segment = np.array([typical[0], typical[:2].max(axis=0)], np.float64)
    window = np.sqrt(segment**2 + _SCATTER_MARGIN * scatter * (1 - 1 / n_windows))
    return [_cue(views[number], "single") for number in kept], np.stack([segment, window], axis=1)


def _cue(view: str, role: str) -> Header:
    return {"view": view, "direction": "both", "norm": "rms", "role": role}
