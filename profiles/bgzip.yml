version: 1
name: bgzip
tool: bgzip
tool_version: tabix 1.16
flags: []
syntax:
  synonyms: {--decompress: -d}
  deciding: [-d]
  processes: [TABIX_BGZIP]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.009
read_order: {rule: arguments}
costs: {startup_s: 0.002331, reading_s_per_byte: 0.0, closing_s_per_byte: 2.451e-08, mean_input_bytes: 10511160.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 98% of its runtime, and does not ask for the size
  reading: [0.009, 0.096, 0.205, 0.308, 0.406, 0.537, 0.649, 0.738, 0.824, 0.906, 0.991]
  writing: [0.011, 0.087, 0.191, 0.296, 0.394, 0.502, 0.61, 0.714, 0.808, 0.903, 0.994]
usage: {runtime_s: 0.26, cpu_s: 0.26, peak_memory_bytes: 3125248, read_bytes: 10520133, written_bytes: 1062592}
reads:
- {file: peaks.bed, first_touch_s: 0.002331, last_use_s: 0.26, size_bytes: 10511160, read_bytes: 10511160}
- {file: peaks.bed, first_touch_s: 0.002331, last_use_s: 0.26, size_bytes: 10511160, read_bytes: 10511160}
writes: []
