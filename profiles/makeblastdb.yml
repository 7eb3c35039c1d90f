version: 1
name: makeblastdb
tool: makeblastdb
tool_version: ncbi-blast+ 2.12.0
flags: []
syntax:
  deciding: []
  processes: [BLAST_MAKEBLASTDB]
eligible: true
reason: spends 79% of its runtime starting up, before it needs its only late input
early_share: 0.794
read_order: {rule: arguments}
costs: {startup_s: 0.07935, reading_s_per_byte: 0.0, closing_s_per_byte: 1.377e-08, mean_input_bytes: 1500007.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.794, 0.797, 0.8, 0.803, 0.806, 0.809, 0.812, 0.815, 0.818, 0.821, 0.825]
  writing: []
usage: {runtime_s: 0.1, cpu_s: 0.1, peak_memory_bytes: 35049472, read_bytes: 1567705, written_bytes: 412597}
reads:
- {file: genome.fa, first_touch_s: 0.07936, last_use_s: 0.09261, size_bytes: 1500007, read_bytes: 1508198}
- {file: genome.fa, first_touch_s: 0.07936, last_use_s: 0.09261, size_bytes: 1500007, read_bytes: 1508198}
writes: []
