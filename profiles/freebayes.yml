version: 1
name: freebayes
tool: freebayes
tool_version: freebayes 1.3.6
flags: []
syntax:
  synonyms: {--region: -r, --targets: -t}
  deciding: [-r, -t]
  processes: [FREEBAYES]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.024
read_order: {rule: arguments}
costs: {startup_s: 0.01044, reading_s_per_byte: 0.0, closing_s_per_byte: 8.035e-07, mean_input_bytes: 529644}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.024, 0.118, 0.221, 0.31, 0.412, 0.515, 0.615, 0.709, 0.804, 0.895, 0.991]
  writing: [0.018, 0.095, 0.199, 0.305, 0.4, 0.503, 0.599, 0.695, 0.795, 0.896, 1.0]
usage: {runtime_s: 0.436, cpu_s: 0.436, peak_memory_bytes: 7987200, read_bytes: 1153780, written_bytes: 310400}
reads:
- {file: genome.fa, first_touch_s: 0.01028, last_use_s: 0.4297, size_bytes: 200007, read_bytes: 600021}
- {file: 0.bam, first_touch_s: 0.01044, last_use_s: 0.4356, size_bytes: 529644, read_bytes: 533768}
writes: []
