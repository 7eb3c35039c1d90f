"""A forecast runs the pipeline's Groovy more often than Nextflow does, which must not show."""

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, once, outcomes

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    def make(root):
        for name in "plain", "early":
            said = nextflow(PIPELINES / "mutating", root / name, early=name == "early")
            (root / name / "said").write_text(said)

    return once(tmp_path_factory, "mutating", make)


@pytest.mark.parametrize(("name", "count"), [("said", 8), ("notes", 3)])
def test_code_that_changes_objects_and_files_has_the_effect_of_a_plain_run(runs, name, count):
    texts = ((runs / run / name).read_text().partition("wfxform:")[0] for run in ("plain", "early"))
    plain, early = (sorted(text.strip().splitlines()) for text in texts)
    assert early == plain and len(plain) == count


@pytest.mark.parametrize(
    ("process", "reason"),
    [
        ("FUNCTION", "the script of FUNCTION may change `params.called`"),
        ("APPEND", "the script of APPEND uses `<<`"),
        ("DIRECTIVE", "the script of DIRECTIVE calls `append`"),
        ("WRITING_TEMPLATE", "the template of WRITING_TEMPLATE calls `append`"),
    ],
)
def test_what_no_copy_would_contain_is_refused(runs, process, reason):
    assert outcomes(runs / "early")[process].startswith(reason)


def test_code_that_changes_only_copies_is_still_foreseen(runs):
    found = outcomes(runs / "early")
    assert (found["EXT"], found["ITEMS (1)"]) == (True, True)
