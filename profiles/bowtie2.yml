version: 1
name: bowtie2
tool: bowtie2
tool_version: bowtie2 2.5.0
flags: []
syntax:
  deciding: []
  processes: [BOWTIE2_*ALIGN*]
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.11
read_order: {rule: arguments}
costs: {startup_s: 0.07638, reading_s_per_byte: 0.0, closing_s_per_byte: 3.162e-07, mean_input_bytes: 1963605}
lists_directory: true
streaming:
  verdict: as-pipe
  reason: reads its input over 81% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.111, 0.168, 0.25, 0.355, 0.391, 0.516, 0.587, 0.69, 0.745, 0.853, 0.926]
  writing: [0.111, 0.222, 0.309, 0.392, 0.482, 0.569, 0.654, 0.733, 0.816, 0.907, 0.997]
usage: {runtime_s: 0.6973, cpu_s: 0.729, peak_memory_bytes: 30130176, read_bytes: 10926593, written_bytes: 7429688}
reads:
- {file: index.rev.2.bt2, first_touch_s: 0.06728, last_use_s: 0.07921, size_bytes: 50008, read_bytes: 4096}
- {file: reads.fq.gz, first_touch_s: 0.07638, last_use_s: 0.6926, size_bytes: 1963605, read_bytes: 1963607}
writes: []
