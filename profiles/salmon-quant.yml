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
reason: needs its only late input in its first 7%
early_share: 0.064
read_order: {rule: arguments}
costs: {startup_s: 0.04106, reading_s_per_byte: 0.0, closing_s_per_byte: 5.123e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.07, 0.08, 0.094, 0.117, 0.139, 0.16, 0.181, 0.201, 0.226, 0.244, 0.269]
  writing: [0.293, 0.297, 0.297, 0.297, 0.297, 0.297, 0.297, 0.297, 0.297, 0.298, 0.298]
usage: {runtime_s: 0.645, cpu_s: 0.645, peak_memory_bytes: 208060416, read_bytes: 12577447, written_bytes: 14550}
reads:
- {file: index/versionInfo.json, first_touch_s: 0.01715, last_use_s: 0.01731, size_bytes: 127, read_bytes: 254}
- {file: reads.fq.gz, first_touch_s: 0.04104, last_use_s: 0.1734, size_bytes: 11793696, read_bytes: 11793696}
writes: []
