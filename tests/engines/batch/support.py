"""Real submissions and real workers, with the test in the engine's place."""

import os
import subprocess

from msgspec.structs import replace

from wfxform.api.transform import transform
from wfxform.engines.batch.job_files import Order
from wfxform.engines.batch.submission import create
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.jobs import prepare
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.runs.workspace import Workspace


class Submitted:
    def __init__(self, path, split=(), on="slurm", **options):
        if split:
            path = transform(path, path.with_name("early.yml"), split=list(split)).path
        self.directory = RunDirectory(path.with_name("run"))
        options = RunOptions(slots=1, on=on, **options)
        jobs = prepare(read_pegasus(path).workflow, self.directory, options, dict(os.environ))
        with self.directory.claim():
            workspace = Workspace(self.directory, jobs, cleanup=False)
            workspace.stage_in()
            workspace.close()
        self.submission, self.job_files = create(jobs, workspace.reused, self.directory, options)
        self.number = {job.task: n for n, job in enumerate(self.submission.jobs)}

    def begin(self, task, *engine_job, **options):
        script = f"{self.job_files.folder}/engine/job.sh"
        return subprocess.Popen(["/bin/sh", script, str(self.number[task]), *engine_job], **options)

    def work(self, task, *engine_job, **options):
        return self.begin(task, *engine_job, **options).wait(60)

    def report(self, task):
        return self.job_files.report(self.number[task])

    def amend(self, task, **changes):
        name = f"orders/{self.number[task]}"
        self.job_files.write(name, replace(self.job_files.read(name, Order), **changes))
