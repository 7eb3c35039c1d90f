version: 1
name: blastn
tool: blastn
tool_version: ncbi-blast+ 2.12.0
flags: []
syntax:
  deciding: []
  processes: [BLAST_BLASTN]
eligible: true
reason: spends 32% of its runtime starting up, before it needs its only late input
early_share: 0.322
read_order: {rule: arguments}
costs: {startup_s: 0.08896, reading_s_per_byte: 0.0, closing_s_per_byte: 2.459e-07, mean_input_bytes: 760890}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.329, 0.387, 0.393, 0.399, 0.405, 0.411, 0.417, 0.423, 0.428, 0.434, 0.44]
  writing: [0.382, 0.892, 0.902, 0.912, 0.92, 0.926, 0.932, 0.939, 0.945, 0.951, 0.989]
usage: {runtime_s: 0.276, cpu_s: 0.276, peak_memory_bytes: 128106496, read_bytes: 849168, written_bytes: 79702}
reads:
- {file: contigs.fa, first_touch_s: 0.08893, last_use_s: 0.275, size_bytes: 760890, read_bytes: 769081}
- {file: genome.fa.nhr, first_touch_s: 0.1051, last_use_s: 0.1055, size_bytes: 67, read_bytes: 67}
writes: []
