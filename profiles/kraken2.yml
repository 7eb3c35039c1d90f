version: 1
name: kraken2
tool: kraken2
tool_version: kraken2 2.1.2
flags: []
syntax:
  deciding: []
  processes: [KRAKEN2_KRAKEN2]
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.105
read_order: {rule: arguments}
costs: {startup_s: 0.03874, reading_s_per_byte: 0.0, closing_s_per_byte: 2.607e-08, mean_input_bytes: 12708890.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 86% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.123, 0.126, 0.128, 0.353, 0.361, 0.557, 0.563, 0.568, 0.776, 0.783, 0.988]
  writing: [0.349, 0.357, 0.365, 0.56, 0.565, 0.773, 0.78, 0.786, 0.973, 0.981, 1.0]
usage: {runtime_s: 0.37, cpu_s: 0.37, peak_memory_bytes: 29519872, read_bytes: 13671262, written_bytes: 1465074}
reads:
- {file: index/taxo.k2d, first_touch_s: 0.03788, last_use_s: 0.04428, size_bytes: 220, read_bytes: 220}
- {file: reads.fq, first_touch_s: 0.03874, last_use_s: 0.3695, size_bytes: 12708890, read_bytes: 12717082}
writes: []
