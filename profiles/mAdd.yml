version: 1
name: mAdd
tool: mAdd
tool_version: montage 6.0
flags: []
syntax:
  neutral: [-p, -a, -e, -n, -s]
  valued_letters: pas
eligible: true
reason: reads its 200 inputs in the order of its list file, and does 92% of its work before it touches the last
early_share: 0.93
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.1176, reading_s_per_byte: 6.454e-09, closing_s_per_byte: 5.427e-10, mean_input_bytes: 504000.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.09, 0.241, 0.312, 0.394, 0.511, 0.611, 0.688, 0.779, 0.881, 0.963, 1.0]
  writing: [0.143, 0.24, 0.31, 0.393, 0.51, 0.611, 0.69, 0.787, 0.889, 0.97, 0.998]
usage: {runtime_s: 0.82291, cpu_s: 0.73, peak_memory_bytes: 78938112, read_bytes: 101739447, written_bytes: 82817323}
reads:
- {file: region.hdr, first_touch_s: 0.02767, last_use_s: 0.11746, size_bytes: 469, read_bytes: 2814}
- {file: tiles/tile0099_area.fits, first_touch_s: 0.76496, last_use_s: 0.82291, size_bytes: 504000, read_bytes: 508288}
writes: []
