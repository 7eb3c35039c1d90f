version: 1
name: bowtie
tool: bowtie
tool_version: bowtie 1.3.1
flags: []
syntax:
  deciding: []
  processes: [BOWTIE_ALIGN*, BOWTIE_MAP_*]
eligible: true
reason: spends 25% of its runtime starting up, before it needs its only late input
early_share: 0.253
read_order: {rule: arguments}
costs: {startup_s: 0.09141, reading_s_per_byte: 0.0, closing_s_per_byte: 1.373e-07, mean_input_bytes: 1963605}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 72% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.258, 0.327, 0.392, 0.464, 0.537, 0.607, 0.677, 0.753, 0.824, 0.916, 0.987]
  writing: [0.276, 0.35, 0.424, 0.494, 0.565, 0.637, 0.71, 0.78, 0.851, 0.925, 1.0]
usage: {runtime_s: 0.361, cpu_s: 0.361, peak_memory_bytes: 13434880, read_bytes: 11713155, written_bytes: 6708668}
reads:
- {file: index.1.ebwt, first_touch_s: 0.08424, last_use_s: 0.09613, size_bytes: 4251686, read_bytes: 4272204, sequential: false}
- {file: index.rev.2.ebwt, first_touch_s: 0.09221, last_use_s: 0.09912, size_bytes: 25008, read_bytes: 29104}
writes: []
