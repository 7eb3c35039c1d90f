version: 1
name: gzip -c -d
tool: gzip
tool_version: gzip 1.12
flags: [-c, -d]
syntax:
  neutral: [-f, -n, -q]
  synonyms: {--stdout: -c, --decompress: -d}
  processes: [GUNZIP, GUNZIP_*]
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.92
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.002239, reading_s_per_byte: 2.717e-08, closing_s_per_byte: 0.0, mean_input_bytes: 964765.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.026, 0.115, 0.203, 0.289, 0.399, 0.508, 0.635, 0.724, 0.818, 0.906, 0.995]
  writing: [0.025, 0.121, 0.217, 0.302, 0.411, 0.527, 0.639, 0.742, 0.829, 0.917, 0.995]
usage: {runtime_s: 0.31677, cpu_s: 0.3, peak_memory_bytes: 1789952, read_bytes: 11581161, written_bytes: 25801561}
reads:
- {file: part0000.gz, first_touch_s: 0.00224, last_use_s: 0.03522, size_bytes: 964765, read_bytes: 964765}
- {file: part0011.gz, first_touch_s: 0.29142, last_use_s: 0.31656, size_bytes: 964765, read_bytes: 964765}
writes: []
