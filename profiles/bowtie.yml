version: 1
name: bowtie
tool: bowtie
tool_version: bowtie 1.3.1
flags: []
syntax:
  deciding: []
  processes: [BOWTIE_ALIGN*, BOWTIE_MAP_*]
eligible: true
reason: spends 26% of its runtime starting up, before it needs its only late input
early_share: 0.262
read_order: {rule: arguments}
costs: {startup_s: 0.1417, reading_s_per_byte: 0.0, closing_s_per_byte: 2.028e-07, mean_input_bytes: 1963605.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 70% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.274, 0.317, 0.399, 0.457, 0.522, 0.598, 0.68, 0.742, 0.807, 0.921, 0.979]
  writing: [0.282, 0.348, 0.428, 0.491, 0.556, 0.633, 0.714, 0.772, 0.85, 0.929, 1.0]
usage: {runtime_s: 0.54, cpu_s: 0.54, peak_memory_bytes: 13459456, read_bytes: 11713155, written_bytes: 6708668}
reads:
- {file: index.1.ebwt, first_touch_s: 0.1365, last_use_s: 0.1466, size_bytes: 4251686, read_bytes: 4272204, sequential: false}
- {file: index.rev.2.ebwt, first_touch_s: 0.1423, last_use_s: 0.15, size_bytes: 25008, read_bytes: 29104}
writes: []
