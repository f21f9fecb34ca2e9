import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from sweep.harness import free_port

from ppiscale.cli import main
from ppiscale.engine import cluster
from ppiscale.errors import PpiscaleError
from ppiscale.sweep.job import make_job

NIGHTLY = Path(__file__).parents[2] / "jobs" / "nightly.toml"


def test_the_example_job_shows_every_option_and_its_true_default(tmp_path):
    text = NIGHTLY.read_text()
    (defaults := tmp_path / "job.toml").write_text(re.sub(r"(?m)^# (\w+ = \S+( +#.*)?)$", r"\1", text))
    assert make_job(defaults).model_dump() == make_job(NIGHTLY).model_dump()

    shown = tomllib.loads(re.sub(r"(?m)^##? (\w+ = \S+( +#.*)?)$", r"\1", text))
    every = make_job(NIGHTLY).model_dump()
    assert shown.keys() == every.keys()
    assert all(shown[name].keys() == value.keys() for name, value in every.items() if isinstance(value, dict))


def test_paths_start_from_the_job_file_and_the_command_line_wins(tmp_path):
    job = tmp_path / "job.toml"
    job.write_bytes(
        b'\xef\xbb\xbfsources = "m"\r\nstore = "s3://b/s"\r\n'
        b'scheduler = "host:1"\r\n[thresholds]\r\na = 1\r\nb = 2'
    )
    assert (make_job(job).sources, make_job(job).store) == ([str(tmp_path / "m")], "s3://b/s")
    mixed = make_job(job, workers=3, thresholds={"b": 5.0})
    assert (mixed.workers, mixed.scheduler, mixed.thresholds) == (3, None, {"a": 1, "b": 5})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("worker = 2", "unknown key 'worker'; did you mean 'workers'"),
        ("[geometry]\nbeta_angel = 80", "did you mean 'geometry.beta_angle'"),
        ("[geometry]\nbeta_angle = 120", "beta_angle must be between"),
        ("[bindml]\nmin_sequences = 0", "min_sequences"),
        ("workers = 0", "workers: .* greater than or equal to 1"),
        ("workers = true", "workers: .* integer"),
        ("entry_timeout = inf", "entry_timeout"),
        ("workers = 2\nscheduler = 'a:1'", "not both"),
        ("workers = ", "line 1|end of document"),
    ],
)
def test_a_bad_job_file_is_named_with_its_fault(tmp_path, text, cause):
    (job := tmp_path / "job.toml").write_text(text)
    with pytest.raises(PpiscaleError, match=f"job.toml: .*({cause})"):
        make_job(job, sources=["m"], store="s")


def test_each_broken_set_up_gets_one_line(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    Path("newer").mkdir()
    Path("newer/manifest.json").write_text('{"format": 99}')
    cases = [
        (["run", "mirror"], "give --store"),
        (["run", "--store", "s"], "give a SOURCE"),
        (["run", "mirror", "--store", "file/store"], "cannot write to the store .*: Not a directory"),
        (["run", "mirror", "--store", "newer"], "format 99, newer"),
        (["run", "mirror", "--store", "odd://store"], "odd://store: Protocol not known"),
        (["run", "mirror", "--store", "s", "--scheduler", f"tcp://127.0.0.1:{free_port()}"], "cannot reach"),
        (["run", "mirror", "--store", "s", "--scheduler", "dask.json"], "no scheduler file"),
        (["run", "mirror", "--store", "s", "--threshold", "flagg=1"], "unknown threshold 'flagg'"),
        (["run", "mirror", "--store", "s", "--sequences", "gone.fasta"], "gone.fasta"),
        (["run", "mirror", "--store", "s", "--msas", "gone"], "gone"),
        (["run", "mirror", "--store", "s", "--config", "gone.toml"], "gone.toml: No such file"),
        (["query", "--store", "gone", "select 1"], "holds no published results"),
        (["compact", "--store", "gone"], "holds no published results"),
        (["status", "--store", "newer"], "format 99, newer"),
    ]
    for arguments, cause in cases:
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 1 and re.fullmatch(f"Error: .*{cause}.*\n", result.output), result.output
    assert not list(tmp_path.glob("s/parts")) and not Path("gone").exists()
