version: 1
name: seqtk seq
tool: seqtk
tool_version: seqtk 1.3
flags: [seq]
syntax:
  deciding: []
  processes: [SEQTK_SEQ]
eligible: false
reason: needs its only late input in its first 4%
early_share: 0.03
read_order: {rule: arguments}
costs: {startup_s: 0.004853, reading_s_per_byte: 0.0, closing_s_per_byte: 1.315e-08, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 96% of its runtime, and does not ask for the size
  reading: [0.031, 0.133, 0.245, 0.345, 0.477, 0.564, 0.651, 0.74, 0.837, 0.918, 1.0]
  writing: [0.031, 0.134, 0.246, 0.346, 0.479, 0.566, 0.654, 0.742, 0.838, 0.919, 1.0]
usage: {runtime_s: 0.16, cpu_s: 0.16, peak_memory_bytes: 2224128, read_bytes: 11799341, written_bytes: 16388891}
reads:
- {file: reads.fq.gz, first_touch_s: 0.004853, last_use_s: 0.16, size_bytes: 11793696, read_bytes: 11793696}
- {file: reads.fq.gz, first_touch_s: 0.004853, last_use_s: 0.16, size_bytes: 11793696, read_bytes: 11793696}
writes: []
