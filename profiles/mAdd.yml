version: 1
name: mAdd
tool: mAdd
tool_version: montage 6.0
flags: []
syntax:
  neutral: [-p, -a, -e, -n, -s]
  valued_letters: pas
eligible: true
reason: reads its 200 inputs in the order of its list file, and does 95% of its work before it touches the last
early_share: 0.956
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.05337, reading_s_per_byte: 2.907e-09, closing_s_per_byte: 1.443e-10, mean_input_bytes: 504000}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.148, 0.253, 0.348, 0.441, 0.525, 0.609, 0.698, 0.785, 0.869, 0.958, 1.0]
  writing: [0.191, 0.242, 0.327, 0.438, 0.522, 0.606, 0.697, 0.786, 0.87, 0.96, 0.999]
usage: {runtime_s: 0.361, cpu_s: 0.361, peak_memory_bytes: 78860288, read_bytes: 101739447, written_bytes: 82817323}
reads:
- {file: region.hdr, first_touch_s: 0.02081, last_use_s: 0.05327, size_bytes: 469, read_bytes: 2814}
- {file: tiles/tile0099_area.fits, first_touch_s: 0.345, last_use_s: 0.361, size_bytes: 504000, read_bytes: 508288}
writes: []
