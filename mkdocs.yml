site_name: wfxform
site_description: Make existing workflows finish sooner by starting their reducers early
theme:
  name: readthedocs
  highlightjs: false
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
hooks: [scripts/manual_hooks.py]

nav:
  - index.md
  - Guide:
      - guide/pegasus.md
      - guide/nextflow.md
      - guide/streams.md
      - guide/not-started-early.md
      - guide/advise.md
      - guide/engines.md
      - guide/labels.md
      - guide/kubernetes.md
      - guide/examples.md
  - Reference:
      - reference/commands.md
      - reference/api.md
      - reference/formats.md
      - reference/profiles.md
      - reference/transform.md
      - reference/pegasus.md
      - reference/nextflow.md
      - reference/run.md
      - reference/verify.md
      - reference/report.md
      - reference/simulator.md
      - reference/files.md
      - reference/benchmarks.md
      - reference/changelog.md
  - Internals:
      - internals/architecture.md
      - internals/wrapper.md
      - internals/planner.md
      - internals/pegasus-hooks.md
      - internals/nextflow-overlay.md
      - internals/adding-an-engine.md
      - internals/development.md
      - internals/cluster.md
  - Research models:
      - research/index.md
      - research/poster.md
      - research/tarema.md
      - research/federated.md
      - research/stages.md
      - research/batch.md
      - research/batch-learning.md
      - research/learning.md
