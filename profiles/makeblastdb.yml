version: 1
name: makeblastdb
tool: makeblastdb
tool_version: ncbi-blast+ 2.12.0
flags: []
syntax:
  deciding: []
  processes: [BLAST_MAKEBLASTDB]
eligible: true
reason: spends 82% of its runtime starting up, before it needs its only late input
early_share: 0.828
read_order: {rule: arguments}
costs: {startup_s: 0.06047, reading_s_per_byte: 0.0, closing_s_per_byte: 8.356e-09, mean_input_bytes: 1500007}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.829, 0.833, 0.837, 0.841, 0.846, 0.853, 0.86, 0.867, 0.874, 0.881, 0.888]
  writing: []
usage: {runtime_s: 0.073, cpu_s: 0.073, peak_memory_bytes: 34820096, read_bytes: 1567705, written_bytes: 412597}
reads:
- {file: genome.fa, first_touch_s: 0.06047, last_use_s: 0.06814, size_bytes: 1500007, read_bytes: 1508198}
- {file: genome.fa, first_touch_s: 0.06047, last_use_s: 0.06814, size_bytes: 1500007, read_bytes: 1508198}
writes: []
