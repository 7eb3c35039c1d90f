version: 1
name: blastn
tool: blastn
tool_version: ncbi-blast+ 2.12.0
flags: []
syntax:
  deciding: []
  processes: [BLAST_BLASTN]
eligible: true
reason: spends 30% of its runtime starting up, before it needs its only late input
early_share: 0.308
read_order: {rule: arguments}
costs: {startup_s: 0.09557, reading_s_per_byte: 0.0, closing_s_per_byte: 2.818e-07, mean_input_bytes: 760890.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.318, 0.37, 0.38, 0.385, 0.39, 0.399, 0.408, 0.414, 0.419, 0.424, 0.436]
  writing: [0.361, 0.898, 0.904, 0.911, 0.918, 0.925, 0.932, 0.937, 0.943, 0.948, 0.97]
usage: {runtime_s: 0.31, cpu_s: 0.31, peak_memory_bytes: 127340544, read_bytes: 849168, written_bytes: 79702}
reads:
- {file: contigs.fa, first_touch_s: 0.09557, last_use_s: 0.309, size_bytes: 760890, read_bytes: 769081}
- {file: genome.fa.nhr, first_touch_s: 0.1118, last_use_s: 0.1128, size_bytes: 67, read_bytes: 67}
writes: []
