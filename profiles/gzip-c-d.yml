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
early_share: 0.917
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.001312, reading_s_per_byte: 1.627e-08, closing_s_per_byte: 5.352e-12, mean_input_bytes: 964765}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 99% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.007, 0.091, 0.19, 0.289, 0.385, 0.489, 0.595, 0.695, 0.779, 0.889, 0.999]
  writing: [0.003, 0.105, 0.201, 0.297, 0.393, 0.495, 0.601, 0.701, 0.801, 0.901, 0.999]
usage: {runtime_s: 0.1898, cpu_s: 0.19, peak_memory_bytes: 1871872, read_bytes: 11581161, written_bytes: 25801561}
reads:
- {file: part0000.gz, first_touch_s: 0.00131, last_use_s: 0.0167, size_bytes: 964765, read_bytes: 964765}
- {file: part0011.gz, first_touch_s: 0.174, last_use_s: 0.1896, size_bytes: 964765, read_bytes: 964765}
writes: []
