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
costs: {startup_s: 0.003707, reading_s_per_byte: 0.0, closing_s_per_byte: 1.291e-07, mean_input_bytes: 716710.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.009, 0.106, 0.22, 0.336, 0.423, 0.51, 0.611, 0.708, 0.788, 0.89, 0.991]
  writing: []
usage: {runtime_s: 1.114384, cpu_s: 1.1, peak_memory_bytes: 2232320, read_bytes: 8608503, written_bytes: 3585059}
reads:
- {file: part0000.txt, first_touch_s: 0.00305, last_use_s: 0.09735, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.00371, last_use_s: 1.11374, size_bytes: 716710, read_bytes: 716710}
writes: []
