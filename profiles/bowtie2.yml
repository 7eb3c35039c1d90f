version: 1
name: bowtie2
tool: bowtie2
tool_version: bowtie2 2.5.0
flags: []
syntax:
  deciding: []
  processes: [BOWTIE2_*ALIGN*]
eligible: false
reason: needs its only late input in its first 10%
early_share: 0.097
read_order: {rule: arguments}
costs: {startup_s: 0.1115, reading_s_per_byte: 0.0, closing_s_per_byte: 5.288e-07, mean_input_bytes: 1963605.0}
lists_directory: true
streaming:
  verdict: as-pipe
  reason: reads its input over 78% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.131, 0.186, 0.235, 0.358, 0.413, 0.545, 0.596, 0.712, 0.768, 0.885, 0.915]
  writing: [0.143, 0.239, 0.324, 0.414, 0.509, 0.596, 0.675, 0.759, 0.848, 0.925, 0.998]
usage: {runtime_s: 1.15, cpu_s: 1.15, peak_memory_bytes: 30068736, read_bytes: 10926593, written_bytes: 7429688}
reads:
- {file: index.rev.2.bt2, first_touch_s: 0.09133, last_use_s: 0.115, size_bytes: 50008, read_bytes: 4096}
- {file: reads.fq.gz, first_touch_s: 0.1115, last_use_s: 1.145, size_bytes: 1963605, read_bytes: 1963607}
writes: []
