version: 1
name: cutadapt
tool: cutadapt
tool_version: cutadapt 4.2
flags: []
syntax:
  deciding: []
  processes: [CUTADAPT*]
eligible: true
reason: spends 32% of its runtime starting up, before it needs its only late input
early_share: 0.324
read_order: {rule: arguments}
costs: {startup_s: 0.2721, reading_s_per_byte: 0.0, closing_s_per_byte: 4.815e-08, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 63% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.324, 0.379, 0.43, 0.494, 0.561, 0.635, 0.697, 0.77, 0.832, 0.894, 0.956]
  writing: [0.324, 0.379, 0.431, 0.495, 0.564, 0.636, 0.698, 0.773, 0.835, 0.895, 0.956]
usage: {runtime_s: 0.84, cpu_s: 0.84, peak_memory_bytes: 21233664, read_bytes: 15413532, written_bytes: 31811509}
reads:
- {file: reads.fq.gz, first_touch_s: 0.2721, last_use_s: 0.8031, size_bytes: 11793696, read_bytes: 11793696}
- {file: reads.fq.gz, first_touch_s: 0.2721, last_use_s: 0.8031, size_bytes: 11793696, read_bytes: 11793696}
writes: []
