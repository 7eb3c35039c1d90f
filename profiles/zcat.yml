version: 1
name: zcat
tool: zcat
tool_version: gzip 1.12
flags: []
syntax:
  neutral: [-f]
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.919
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.00572, reading_s_per_byte: 1.608e-08, closing_s_per_byte: 1.066e-11, mean_input_bytes: 964765}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.03, 0.12, 0.223, 0.315, 0.408, 0.501, 0.605, 0.702, 0.793, 0.89, 0.999]
  writing: [0.021, 0.129, 0.226, 0.322, 0.419, 0.517, 0.615, 0.71, 0.807, 0.903, 0.999]
usage: {runtime_s: 0.192, cpu_s: 0.192, peak_memory_bytes: 1814528, read_bytes: 11587381, written_bytes: 25801561}
reads:
- {file: part0000.gz, first_touch_s: 0.005718, last_use_s: 0.02136, size_bytes: 964765, read_bytes: 964765}
- {file: part0011.gz, first_touch_s: 0.1764, last_use_s: 0.1918, size_bytes: 964765, read_bytes: 964765}
writes: []
