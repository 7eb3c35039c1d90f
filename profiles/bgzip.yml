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
reason: needs its only late input in its first 3%
early_share: 0.022
read_order: {rule: arguments}
costs: {startup_s: 0.004808, reading_s_per_byte: 0.0, closing_s_per_byte: 1.989e-08, mean_input_bytes: 10511160}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 97% of its runtime, and does not ask for the size
  reading: [0.022, 0.113, 0.211, 0.32, 0.42, 0.525, 0.624, 0.721, 0.812, 0.902, 0.999]
  writing: [0.024, 0.105, 0.201, 0.303, 0.398, 0.496, 0.595, 0.698, 0.796, 0.9, 0.999]
usage: {runtime_s: 0.2139, cpu_s: 0.214, peak_memory_bytes: 3022848, read_bytes: 10520133, written_bytes: 1062592}
reads:
- {file: peaks.bed, first_touch_s: 0.00481, last_use_s: 0.2138, size_bytes: 10511160, read_bytes: 10511160}
- {file: peaks.bed, first_touch_s: 0.00481, last_use_s: 0.2138, size_bytes: 10511160, read_bytes: 10511160}
writes: []
