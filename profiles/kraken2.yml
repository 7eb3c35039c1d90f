version: 1
name: kraken2
tool: kraken2
tool_version: kraken2 2.1.2
flags: []
syntax:
  deciding: []
  processes: [KRAKEN2_KRAKEN2]
eligible: false
reason: needs its only late input in its first 9%
early_share: 0.089
read_order: {rule: arguments}
costs: {startup_s: 0.02072, reading_s_per_byte: 0.0, closing_s_per_byte: 1.678e-08, mean_input_bytes: 12708890}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 89% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.089, 0.105, 0.122, 0.357, 0.368, 0.564, 0.583, 0.603, 0.745, 0.768, 0.982]
  writing: [0.352, 0.363, 0.373, 0.574, 0.594, 0.733, 0.757, 0.78, 0.954, 0.969, 1.0]
usage: {runtime_s: 0.234, cpu_s: 0.234, peak_memory_bytes: 29458432, read_bytes: 13671262, written_bytes: 1465076}
reads:
- {file: index/taxo.k2d, first_touch_s: 0.02052, last_use_s: 0.02472, size_bytes: 220, read_bytes: 220}
- {file: reads.fq, first_touch_s: 0.02072, last_use_s: 0.2336, size_bytes: 12708890, read_bytes: 12717082}
writes: []
