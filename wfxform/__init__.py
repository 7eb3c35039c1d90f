"""Make existing workflows finish sooner by starting their reducers early.

    import wfxform
    wfxform.transform_workflow(wf, "workflow.yml")   # wf: a Pegasus.api.Workflow, or a path

Each function does what the command of like name does. docs/reference/api.md describes them.
"""

# Ctrl-C is not yet handled while this file loads, so it imports nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Loaded on first use, so that the command line and the profiler's recorder start quickly.
_PUBLIC = {
    "BadInput": "model.errors:BadInput",
    "TaskFailed": "model.errors:TaskFailed",
    "profile_workflow": "api.profile:profile",
    "profile_command": "api.profile:profile_command",
    "transform_workflow": "api.transform:transform",
    "transform_pipeline": "api.transform:transform_pipeline",
    "profile_pipeline_run": "engines.nextflow.profile:profile_run",
    "pegasus_conf": "engines.pegasus.properties:pegasus_conf",
    "run_workflow": "api.run:run",
    "run_status": "api.status:status",
    "cancel_run": "api.cancel:cancel",
    "verify_workflow": "api.verify:verify",
    "verify_pipeline": "api.verify:verify_pipeline",
    "verify_command": "api.verify:verify_command",
    "VerifyOptions": "checks.options:VerifyOptions",
    "inspect_record": "api.inspect:inspect",
    "convert_record": "api.convert:convert",
    "advise_on": "api.advise:advise",
    "ClusterChoice": "planner.scenario:ClusterChoice",
    "simulate_dag": "api.simulate:simulate_dag",
    "benchmark_nodes": "api.benchmark:benchmark",
    "label_tasks": "api.label:label",
    "serve_scheduler": "api.serve:serve",
    "JobChoice": "sim.job_streams.load:JobChoice",
    "load_workload": "sim.job_streams.load:load_workload",
    "Federation": "sim.federated.records:Federation",
    "Foresight": "sim.federated.records:Foresight",
    "StageCluster": "sim.stages.records:StageCluster",
    "simulate_federated": "sim.federated.experiment:simulate_federated",
    "simulate_stages": "sim.stages.experiment:simulate_stages",
    "simulate_batch": "sim.job_queue.experiment:simulate_batch",
    "Conditions": "sim.job_queue.conditions:Conditions",
    "Generated": "model.batch:Generated",
    "Learning": "sim.job_queue.learned.records:Learning",
    "train_model": "learn.launch:train",
    "train_batch": "learn.batch.experiment:train_batch",
    "Schedule": "model.training:Schedule",
    "write_report": "api.report:report",
    "run_demo": "api.demo:demo",
    "check_node": "api.doctor:doctor",
    "write_zipapp": "api.zipapp:zipapp",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _PUBLIC:
        raise AttributeError(f"module 'wfxform' has no attribute {name!r}")
    module, _, attribute = _PUBLIC[name].partition(":")
    return getattr(import_module(f"wfxform.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
