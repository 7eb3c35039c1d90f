version: 1
name: seqkit seq
tool: seqkit
tool_version: seqkit 2.3.1
flags: [seq]
syntax:
  neutral: [-o, --out-file, -j, --threads, -w, --line-width, --quiet]
  valued_letters: ojw
eligible: false
reason: checks that all 12 inputs exist in its first 10%
early_share: 0.09
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.03768, reading_s_per_byte: 0.0, closing_s_per_byte: 2.147e-09, mean_input_bytes: 14754460}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 90% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.091, 0.264, 0.412, 0.537, 0.618, 0.681, 0.746, 0.816, 0.877, 0.94, 0.999]
  writing: [0.09, 0.267, 0.413, 0.537, 0.619, 0.68, 0.746, 0.817, 0.879, 0.941, 0.999]
usage: {runtime_s: 0.4178, cpu_s: 0.423, peak_memory_bytes: 59437056, read_bytes: 177068027, written_bytes: 177053588}
reads:
- {file: part0000.fq, first_touch_s: 0.03695, last_use_s: 0.05822, size_bytes: 14754460, read_bytes: 14754460}
- {file: part0011.fq, first_touch_s: 0.03768, last_use_s: 0.4173, size_bytes: 14754460, read_bytes: 14754460}
writes: []
