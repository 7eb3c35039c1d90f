import pytest

from tests.support import require
from tests.workflows.fits import likeness, read_fits
from tests.wrapper.support import need_gate
from wfxform.api.demo import compare_outputs
from wfxform.api.profile import profile
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform_workflows import montage
from wfxform_workflows.montage.image import to_fits
from wfxform_workflows.montage.starfield import synthetic_sky

ALL_THE_SAME = {"corrections.tbl": True, "mosaic.fits": True, "mosaic.png": True}


@pytest.fixture(scope="module", autouse=True)
def _montage():
    require("mAdd", "mConcatFit")


@pytest.fixture(scope="module")
def nine(tmp_path_factory):
    """Nine tiles of the synthetic sky: run plainly, and profiled."""
    root = tmp_path_factory.mktemp("nine tiles")
    workflow = montage.generate(root, grid=3, pixels=300)
    assert not run(workflow, root / "plain").failed
    return root, profile(workflow, root / "profiles")


def test_the_mosaic_is_the_real_sky_and_the_raw_tiles_alone_are_not(shared, tmp_path):
    sky = shared / "corpus/sky/gc_2mass_k.fits"
    assert not run(montage.generate(tmp_path, grid=3, pixels=520, sky=sky), tmp_path).failed
    correlation, share = likeness(read_fits(sky), read_fits(tmp_path / "output/mosaic.fits"))
    assert correlation > 0.95
    assert share > 0.99
    uncorrected = ("images.tbl", "region.hdr", "patchwork.fits")
    montage.tools.call(tmp_path / "work", "mAdd", *uncorrected)
    assert likeness(read_fits(sky), read_fits(tmp_path / "work/patchwork.fits"))[0] < 0.9


def test_without_a_sky_the_mosaic_is_the_synthetic_one(nine, tmp_path):
    (tmp_path / "sky.fits").write_bytes(to_fits(*synthetic_sky()))
    mosaic = read_fits(nine[0] / "plain/output/mosaic.fits")
    assert min(likeness(read_fits(tmp_path / "sky.fits"), mosaic)) > 0.95


def test_no_tool_skipped_a_file_in_silence(nine):
    answers = {log.stem: log.read_text() for log in (nine[0] / "plain/logs").glob("*.out")}
    assert "count=20, failed=0, missing=0, warning=0" in answers["mConcatFit.1"]
    assert "count=9, nfile=9, nhdu=9, badfits=0, badwcs=0" in answers["mImgtbl.1"]
    assert not [name for name, answer in answers.items() if "ERROR" in answer]


@pytest.mark.parametrize("gate", ["auto", "fuse"])
def test_the_early_runs_are_adopted_and_give_the_same_bytes(nine, tmp_path, gate):
    need_gate(gate)
    root, profiles = nine
    reducers = ["mImgtbl", "mConcatFit", "mAdd"]
    own = [found for found in profiles if found.name in reducers]
    changed = transform(root / "workflow.yml", tmp_path / "t.yml", profiles=own, split=reducers)
    trace = run(changed.path, tmp_path, gate=gate)
    assert compare_outputs(root / "plain", tmp_path) == ALL_THE_SAME
    assert sorted(trace.adopted) == sorted(reducers), trace.early_runs
    assert gate == "auto" or {early.gate for early in trace.early_runs} == {gate}


def test_a_profile_of_nine_tiles_serves_a_hundred(nine, tmp_path):
    workflow = montage.generate(tmp_path, grid=10, pixels=100)
    plan = transform(workflow, tmp_path / "t.yml", profiles=nine[1], slots=8).plan
    splits = {split.reducer: split for split in plan.splits}
    assert splits.keys() >= {"mAdd", "mConcatFit"}
    tiles = [touch.file for touch in splits["mAdd"].touches if "area" not in touch.file]
    # A start may wait for the first producers, whose tiles are then not late.
    tiles[:0] = [
        f"corrected/tile-{parent[-3:]}.fits"
        for parent in splits["mAdd"].start_parents
        if parent.startswith("mBackground")
    ]
    assert tiles == [f"corrected/tile-{number:03}.fits" for number in range(100)]
    priorities = [plan.priorities[f"mBackground_{number:03}"] for number in range(100)]
    assert priorities == sorted(set(priorities), reverse=True)
    [recorded] = [found.reads for found in nine[1] if found.name == "mAdd"]
    read = [access.file for access in recorded if access.file in tiles]
    assert read == tiles[:9]
