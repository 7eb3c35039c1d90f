import csv

from wfxform.sim.job_queue.experiment import simulate_batch

WINDOWS = [(start, 1024) for start in (1981, 2756, 4299, 8850, 3316, 2714, 5228, 7762, 4022, 7085)]


def test_preset_gives_every_reference_slowdown_to_two_decimals(shared):
    with (shared / "reference/bounded-slowdown.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    found = {}
    for log, procs, backfill in dict.fromkeys((r["log"], r["procs"], r["backfill"]) for r in rows):
        outcome = simulate_batch(
            shared / "corpus/swf" / log,
            int(procs),
            strategies=["fcfs", "sjf", "f1"],
            backfill="easy" if backfill == "1" else "none",
            preset="rlscheduler",
            windows=WINDOWS,
        )
        found |= {(log, backfill, r.strategy): f"{r.mean_bsld:.2f}" for r in outcome.results}
    assert len(rows) == 12
    assert found == {(r["log"], r["backfill"], r["policy"].lower()): r["mean_bsld"] for r in rows}
