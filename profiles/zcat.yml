version: 1
name: zcat
tool: zcat
tool_version: gzip 1.12
flags: []
syntax:
  neutral: [-f]
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.918
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.003848, reading_s_per_byte: 2.602e-08, closing_s_per_byte: 3.662e-12, mean_input_bytes: 964765.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 95% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.035, 0.115, 0.186, 0.267, 0.363, 0.467, 0.564, 0.672, 0.762, 0.858, 0.992]
  writing: [0.035, 0.123, 0.203, 0.295, 0.375, 0.467, 0.573, 0.68, 0.781, 0.878, 1.0]
usage: {runtime_s: 0.305138, cpu_s: 0.3, peak_memory_bytes: 1851392, read_bytes: 11587381, written_bytes: 25801561}
reads:
- {file: part0000.gz, first_touch_s: 0.00385, last_use_s: 0.02898, size_bytes: 964765, read_bytes: 964765}
- {file: part0011.gz, first_touch_s: 0.27999, last_use_s: 0.30501, size_bytes: 964765, read_bytes: 964765}
writes: []
