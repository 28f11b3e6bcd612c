"""Snakemake itself, run from another folder on a user's config."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr
from support import ROOT, unit

import orbit_recovery as orb
from orbit_recovery._pipeline import fingerprints

CONFIG = """\
figures: [lab, sweep]
style: {dpi: 50}
datasets:
  lab: {file: "my data.mat", group: "cyclic:6"}
experiments:
  sweep: {group: cyclic, p: [3, 4], signal: gaussian, sigma: 0.2,
          n: 1e3, trials: 40, estimators: moments}
"""


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
    return subprocess.run(
        [*command, "--configfile", "mine.yaml", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )


def write_data(folder, seed):
    y = orb.Model(orb.Cyclic(6), 0.3).sample(unit(6, seed), 3000)
    scipy.io.savemat(folder / "my data.mat", {"X": y.T})
    return y


def outputs(folder):
    files = (path for name in ("results", "figures") for path in (folder / name).rglob("*.*"))
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in files}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a user's project")
    (folder / "mine.yaml").write_text(CONFIG)
    y = write_data(folder, 0)
    run = snakemake(folder)
    assert run.returncode == 0, run.stderr
    return folder, y, run


@pytest.fixture
def project(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "copy")


def changed_by_a_run(folder, *arguments):
    before, run = outputs(folder), snakemake(folder, *arguments)
    assert run.returncode == 0, run.stderr
    return {name for name, time in outputs(folder).items() if before.get(name) != time}


def test_figures_claims_and_summary(first_run):
    folder, _, run = first_run
    built = {path.name for path in (folder / "figures").iterdir()}
    assert built == {
        f"{name}.{kind}" for name in ("lab", "sweep") for kind in ("pdf", "png", "csv")
    }
    claims = pd.read_csv(folder / "results/claims.csv")
    assert ",".join(claims) == "figure,claim,predicted,tolerance,measured,low,high,verdict"
    assert claims["figure"].tolist() == ["lab", "lab", "sweep"]
    assert "3 of 3 claims hold" in run.stderr
    assert "finished" in (folder / "results/logs/solve_estimates/lab.mle.0.log").read_text()


def test_a_dataset_gets_the_library_s_estimate(first_run):
    folder, y, _ = first_run
    fit = xr.load_dataset(folder / "results/experiments/lab/estimates/mle.0.nc")
    model = orb.Model(orb.Cyclic(6), orb.estimate_sigma(y, orb.Cyclic(6)))
    np.testing.assert_allclose(fit["theta"][0, 0], orb.estimate(y, model).theta, atol=1e-9)


def test_every_result_records_its_provenance(first_run):
    paths = list((first_run[0] / "results").rglob("*.nc"))
    assert len(paths) == 9
    for attrs in (xr.load_dataset(path).attrs for path in paths):
        assert (attrs["format_version"], attrs["seed"]) == (1, 0)
        assert "settings" in json.loads(attrs["parameters"])
        assert json.loads(attrs["versions"])["numpy"] == np.__version__


def test_a_second_run_does_nothing_and_restyling_only_draws(project):
    assert changed_by_a_run(project) == set()
    changed = changed_by_a_run(project, "--config", "style={font_size: 11}")
    assert "figures/lab.pdf" in changed
    assert not any(name.endswith(".nc") for name in changed)


def test_swapping_in_an_older_data_file_reruns_that_dataset_alone(project):
    write_data(project, 1)
    os.utime(project / "my data.mat", (1e9, 1e9))
    changed = changed_by_a_run(project)
    assert "results/experiments/lab/estimates/mle.0.nc" in changed
    assert not any("sweep" in name for name in changed)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("trials", "trails", "unknown key 'trails'"),
        ("style: {dpi: 50}", "seed: 1\nseed: 2", "'seed' is repeated"),
        ("  sweep: {", "  a/b: {", "the name 'a/b'"),
        ("cyclic:6", "cyclic:7", "length 7, but X is 6 × 3000"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_results_intact(project, old, new, cause):
    (project / "mine.yaml").write_text(CONFIG.replace(old, new))
    before, run = outputs(project), snakemake(project, "--forceall")
    (line,) = (line for line in run.stderr.splitlines() if not line.startswith("Config file"))
    assert run.returncode == 1 and cause in line
    assert outputs(project) == before


def test_a_script_s_fingerprint_follows_its_imports_alone(tmp_path, monkeypatch):
    package = shutil.copytree(ROOT / "src/orbit_recovery", tmp_path / "orbit_recovery")
    monkeypatch.setattr(fingerprints, "_PACKAGE", package)

    def digests():
        fingerprints.code_digest.cache_clear()
        fingerprints._imports.cache_clear()
        scripts = ("solve_estimates", "evaluate_fisher", "plots/sweep")
        return np.array([fingerprints.code_digest(ROOT / f"scripts/{name}.py") for name in scripts])

    for module, affected in [
        ("_estimators/em.py", [True, False, False]),
        ("_information/fisher.py", [False, True, False]),
        ("_pipeline/drawing.mplstyle", [False, False, True]),
        ("_invariants/wedge.py", [True, True, False]),
    ]:
        before = digests()
        with (package / module).open("a") as file:
            file.write("# edited\n")
        assert (digests() != before).tolist() == affected
