"""A forecast runs the pipeline's Groovy more often than Nextflow does, which must not show."""

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, once, outcomes

pytestmark = pytest.mark.timeout(600)
FORESEEN = "EXT", "PARAMS", "TEMPLATE", "ITEMS"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    def make(root):
        for name in "plain", "early":
            is_early = name == "early"
            turns = "".join(f"PART 3 early {process}\n" for process in FORESEEN) * is_early
            said = nextflow(PIPELINES / "mutating", root / name, turns=turns, early=is_early)
            (root / name / "said").write_text(said)

    return once(tmp_path_factory, "mutating", make)


@pytest.mark.parametrize(("name", "count"), [("said", 11), ("notes", 4)])
def test_code_that_changes_objects_and_files_has_the_effect_of_a_plain_run(runs, name, count):
    texts = ((runs / run / name).read_text().partition("wfxform:")[0] for run in ("plain", "early"))
    plain, early = (sorted(text.strip().splitlines()) for text in texts)
    assert early == plain and len(plain) == count


@pytest.mark.parametrize(
    ("process", "reason"),
    [
        ("FUNCTION", "the script of FUNCTION may change `params.called`"),
        ("COUNTER", "the script of COUNTER sets `count` without `def`"),
        ("THIS", "the script of THIS may change `total`"),
        ("APPEND", "the script of APPEND uses `<<`"),
        ("HANDED_OVER", "the script of HANDED_OVER uses `<<`"),
        ("DIRECTIVE", "a declaration of DIRECTIVE uses `<<` or `append`"),
        ("WRITING_TEMPLATE", "the template of WRITING_TEMPLATE has the placeholder"),
    ],
)
def test_what_no_copy_would_contain_is_refused(runs, process, reason):
    assert outcomes(runs / "early")[process].startswith(reason)


def test_code_that_changes_only_copies_is_still_foreseen(runs):
    adopted = {task.split()[0] for task, fate in outcomes(runs / "early").items() if fate is True}
    assert adopted == set(FORESEEN)
