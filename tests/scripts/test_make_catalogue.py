import re
import shlex
import shutil
import sys

import pytest
from msgspec.structs import replace

from tests.support import ROOT, require, wfxform, wfxform_json
from wfxform.formats.profile import read_catalogue, write_profile
from wfxform.model.matching import profile_for, profile_for_process
from wfxform.model.workflow import Executable, FileUse, Task
from wfxform.planner.candidates import ProfileIndex
from wfxform.profiling.verdict import ELIGIBLE_SHARE
from wfxform_workflows.builder import Builder

sys.path.append(str(ROOT / "scripts"))
from catalogue.entries import ENTRIES
from catalogue.measure import at_full_speed, bench_for, syntax_of
from make_catalogue import table

CATALOGUE = {found.name: found for found in read_catalogue()}

# Measured independently, with other inputs and another tracer.
ELIGIBLE = ["mConcatFit", "mImgtbl", "mAdd", "tar -c", "bcftools concat --naive-force", "cat"]
ELIGIBLE += ["samtools cat", "pandas concat", "ncrcat", "multiqc"]
NOT_ELIGIBLE = ["zip", "seqkit seq", "sort", "bcftools concat", "bcftools concat --naive"]
NOT_ELIGIBLE += ["picard MergeVcfs", "sort -m", "samtools merge", "maq mapmerge"]


def test_the_catalogue_has_the_known_verdicts():
    assert [name for name in ELIGIBLE if not CATALOGUE[name].eligible] == []
    assert [name for name in NOT_ELIGIBLE if CATALOGUE[name].eligible] == []
    timely = [name for name in NOT_ELIGIBLE if CATALOGUE[name].early_share >= ELIGIBLE_SHARE]
    assert timely == []
    assert [name for name in CATALOGUE if "refused" in CATALOGUE[name].reason] == []


def test_the_catalogue_and_its_manual_are_what_the_script_writes():
    assert sorted(CATALOGUE) == sorted(entry.name for entry in ENTRIES)
    assert len({found.tool for found in CATALOGUE.values()}) >= 60
    assert all(CATALOGUE[entry.name].syntax == syntax_of(entry) for entry in ENTRIES)
    assert all(re.fullmatch(r"\S+ \d\S*", found.tool_version) for found in CATALOGUE.values())
    assert table(list(CATALOGUE.values())) in (ROOT / "docs/reference/profiles.md").read_text()


def test_the_catalogue_names_no_place_or_variable_of_the_machine_that_made_it():
    for path in (ROOT / "profiles").iterdir():
        assert not re.search(r"(?<!\w)/\w|\$\{|\.\./", path.read_text()), path


def gist(profile):
    return profile.eligible, profile.flags, profile.reason.split()[:4]


@pytest.mark.parametrize(
    "names",
    [
        ("cat", "tar -c"),
        ("sort", "zip"),
        ("mAdd", "mImgtbl"),
        ("samtools merge",),
        ("bcftools concat",),
    ],
    ids=", ".join,
)
def test_the_installed_tools_still_get_the_catalogues_verdicts(names):
    entries = [entry for entry in ENTRIES if entry.name in names]
    require(*(entry.command.split()[0] for entry in entries))
    with bench_for(entries[0].make_inputs) as bench:
        for entry in entries:
            found, shipped = bench.measure(entry, runs=1), CATALOGUE[entry.name]
            if gist(found) != gist(shipped):  # A stall can spoil one run, but not a median.
                found = bench.measure(entry, runs=5)
            assert gist(found) == gist(shipped), found.reason


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("cat a b", "cat"),
        ("cat -n a b", None),
        ("tar cvf out a b", "tar -c"),
        ("tar --create --file=out a b", "tar -c"),
        ("tar -zcf out a b", "tar -c -z"),
        ("tar -cf out --files-from a", "tar -T -c"),
        ("tar -xf a", None),
        ("sort -k2,2n -t, a b", "sort"),
        ("sort -nm a b", "sort -m"),
        ("sort --merge -- a b", "sort -m"),
        ("samtools cat -@4 -o out a b", "samtools cat"),
        ("samtools 'merge -f' out a b", "samtools merge"),
        ("samtools sort -n -@ 4 -T tmp a", "samtools sort"),
        ("samtools view -bq1 a", "samtools view"),
        ("samtools view -bM a chr1", None),
        ("samtools calmd a", None),
        ("bwa mem -t 8 -R @RG -Y a b", "bwa mem"),
        ("minimap2 -ax map-ont a b", "minimap2"),
        ("minimap2 -d out a", None),
        ("bcftools view -Oz -o out a", "bcftools view"),
        ("bcftools view --regions=chr1 a", None),
        ("STAR --genomeDir a --readFilesIn b", "STAR"),
        ("STAR --runMode genomeGenerate --genomeFastaFiles a", "STAR --genomeFastaFiles"),
        ("bcftools concat -Oz -o out a b", "bcftools concat"),
        ("bcftools concat -n a b", "bcftools concat --naive"),
        ("bcftools concat --naive-force a b", "bcftools concat --naive-force"),
        ("bcftools concat -a a b", None),
        ("mAdd -e -a mean -p . a b out", "mAdd"),
        ("python3 -c 'print(1)' a b", None),
    ],
)
def test_a_command_finds_its_entry_however_it_is_spelled_and_no_other(line, name):
    program, *arguments = shlex.split(line)
    uses = tuple(map(FileUse, ("a", "b", "out")))
    task = Task("t", "step", uses, (), tuple(arguments), Executable(f"/opt/bin/{program}"))
    assert profile_for(task, CATALOGUE.values(), exact=True) is CATALOGUE.get(name)


@pytest.mark.parametrize(
    ("process", "line", "name"),
    [
        ("NFCORE_RNASEQ:RNASEQ:ALIGN_STAR:STAR_ALIGN", "", "STAR --readFilesCommand"),
        ("NFCORE_ATACSEQ.ATACSEQ.SAMTOOLS_SORT_ALIGNED", "", "samtools sort"),
        ("BOWTIE2_TARGET_ALIGN", "find -L .", "bowtie2"),
        ("BOWTIE2_BUILD", "mkdir bowtie2", "bowtie2-build"),
        ("MULTIQC", "", "multiqc"),
        ("MULTIQC_CUSTOM_PEAKS", "", None),
        ("FASTQC:REPORT", "", None),
        ("SAMTOOLS_VIEW", "samtools view -M a chr1", None),
        ("SAMTOOLS_MERGE", "samtools cat a b", "samtools cat"),
    ],
)
def test_a_process_finds_its_entry_by_name_unless_its_command_says_otherwise(process, line, name):
    program, *arguments = line.split() or [None]
    task = Task("t", process, (), (), tuple(arguments), program and Executable(program))
    found, is_shipped = ProfileIndex((), CATALOGUE.values()).find(task)
    assert (found and found.name, is_shipped) == (name, bool(name))


def test_no_process_name_is_claimed_by_two_entries():
    for entry in ENTRIES:
        for name in entry.processes.replace("*", "").split():
            claims = [one.name for one in CATALOGUE.values() if profile_for_process(name, [one])]
            assert claims == [entry.name]


def test_the_catalogue_has_the_known_streaming_verdicts():
    verdicts = {name: one.streaming.verdict for name, one in CATALOGUE.items() if one.streaming}
    # By strace, these never ask for a size, and the others do.
    assert {verdicts[name] for name in ("bwa mem", "minimap2")} == {"safe"}
    assert "safe" not in {verdicts[name] for name in ("gzip -c", "samtools view", "seqkit seq")}


def test_the_time_that_a_tool_waited_for_a_core_is_taken_out_of_its_costs():
    cat = CATALOGUE["cat"]
    found = at_full_speed(replace(cat, usage=replace(cat.usage, runtime_s=4.0, cpu_s=1.0)))
    assert (found.usage.runtime_s, found.early_share) == (1.0, cat.early_share)
    assert found.costs.startup_s == pytest.approx(cat.costs.startup_s / 4, rel=1e-3)


def test_transform_says_when_it_uses_the_catalogue_and_prefers_the_users_profile(tmp_path):
    programs = {"make": "seq", "pack": "gzip", "order": "sort"}
    builder = Builder("gathers", tmp_path, {k: shutil.which(v) for k, v in programs.items()})
    parts = [f"part{n}" for n in range(40)]
    for part in parts:
        builder.add_job("make", [1000], label=part, stdout=part)
    builder.add_job("pack", ["-c", *parts], reads=parts, stdout="packed")
    builder.add_job("order", ["-n", *parts], reads=parts, stdout="ordered")
    options = [builder.write(), "-o", tmp_path / "early.yml"]

    plan = wfxform_json("transform", *options)
    assert plan["split"] == ["pack"]
    assert "by the catalogue's profile of gzip -c" in plan["reasons"]["pack"]
    [kept] = plan["kept"]
    assert kept["reason"] == f"{CATALOGUE['sort'].reason} (by the catalogue's profile of sort)"

    own = replace(CATALOGUE["gzip -c"], eligible=False, reason="is slow here")
    shown = wfxform("transform", *options, "--profiles", write_profile(own, tmp_path / "p")).stdout
    assert "is slow here" in shown
    assert "catalogue's profile of gzip" not in shown
    assert "catalogue's profile of sort" in " ".join(shown.split())
