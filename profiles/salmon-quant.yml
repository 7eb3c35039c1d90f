version: 1
name: salmon quant
tool: salmon
tool_version: salmon 1.10.1
flags: [quant]
syntax:
  synonyms: {--alignments: -a}
  deciding: [-a]
  processes: [SALMON_QUANT]
eligible: false
reason: needs its only late input in its first 15%
early_share: 0.146
read_order: {rule: arguments}
costs: {startup_s: 0.1228, reading_s_per_byte: 0.0, closing_s_per_byte: 6.081e-08, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.157, 0.185, 0.257, 0.326, 0.4, 0.444, 0.501, 0.588, 0.676, 0.742, 0.814]
  writing: [0.849, 0.853, 0.854, 0.854, 0.854, 0.854, 0.854, 0.854, 0.854, 0.856, 0.856]
usage: {runtime_s: 0.84, cpu_s: 0.84, peak_memory_bytes: 208019456, read_bytes: 12577643, written_bytes: 14543}
reads:
- {file: index/versionInfo.json, first_touch_s: 0.05236, last_use_s: 0.05341, size_bytes: 127, read_bytes: 254}
- {file: reads.fq.gz, first_touch_s: 0.1228, last_use_s: 0.6837, size_bytes: 11793696, read_bytes: 11793696}
writes: []
