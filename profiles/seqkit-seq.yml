version: 1
name: seqkit seq
tool: seqkit
tool_version: seqkit 2.3.1
flags: [seq]
syntax:
  neutral: [-o, --out-file, -j, --threads, -w, --line-width, --quiet]
  valued_letters: ojw
eligible: false
reason: checks that all 12 inputs exist in its first 5%
early_share: 0.047
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.04226, reading_s_per_byte: 0.0, closing_s_per_byte: 4.865e-09, mean_input_bytes: 14754460.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 88% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.106, 0.283, 0.402, 0.511, 0.635, 0.707, 0.785, 0.842, 0.891, 0.94, 0.993]
  writing: [0.166, 0.286, 0.402, 0.511, 0.635, 0.712, 0.785, 0.842, 0.892, 0.941, 0.996]
usage: {runtime_s: 0.903635, cpu_s: 0.92, peak_memory_bytes: 64663552, read_bytes: 177061659, written_bytes: 177053558}
reads:
- {file: part0000.fq, first_touch_s: 0.04161, last_use_s: 0.11471, size_bytes: 14754460, read_bytes: 14754460}
- {file: part0011.fq, first_touch_s: 0.04226, last_use_s: 0.90299, size_bytes: 14754460, read_bytes: 14754460}
writes: []
