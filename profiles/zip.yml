version: 1
name: zip
tool: zip
tool_version: zip 3.0
flags: []
syntax:
  neutral: [-q, -r, -j, -X, -D, '-0', '-1', '-6', '-9']
eligible: false
reason: checks that all 12 inputs exist in its first 1%
early_share: 0.003
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.00194, reading_s_per_byte: 0.0, closing_s_per_byte: 7.407e-08, mean_input_bytes: 716710}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.004, 0.1, 0.199, 0.3, 0.402, 0.499, 0.596, 0.693, 0.792, 0.892, 0.999]
  writing: []
usage: {runtime_s: 0.639, cpu_s: 0.639, peak_memory_bytes: 2297856, read_bytes: 8608503, written_bytes: 3585059}
reads:
- {file: part0000.txt, first_touch_s: 0.001713, last_use_s: 0.0558, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.001942, last_use_s: 0.6382, size_bytes: 716710, read_bytes: 716710}
writes: []
