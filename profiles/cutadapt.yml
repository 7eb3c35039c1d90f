version: 1
name: cutadapt
tool: cutadapt
tool_version: cutadapt 4.2
flags: []
syntax:
  deciding: []
  processes: [CUTADAPT*]
eligible: true
reason: spends 30% of its runtime starting up, before it needs its only late input
early_share: 0.302
read_order: {rule: arguments}
costs: {startup_s: 0.1853, reading_s_per_byte: 0.0, closing_s_per_byte: 3.635e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 67% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.302, 0.367, 0.434, 0.5, 0.568, 0.636, 0.703, 0.771, 0.838, 0.905, 0.974]
  writing: [0.301, 0.371, 0.437, 0.504, 0.572, 0.639, 0.706, 0.772, 0.839, 0.906, 0.974]
usage: {runtime_s: 0.614, cpu_s: 0.614, peak_memory_bytes: 21008384, read_bytes: 15413532, written_bytes: 31811509}
reads:
- {file: reads.fq.gz, first_touch_s: 0.1853, last_use_s: 0.5979, size_bytes: 11793696, read_bytes: 11793696}
- {file: reads.fq.gz, first_touch_s: 0.1853, last_use_s: 0.5979, size_bytes: 11793696, read_bytes: 11793696}
writes: []
