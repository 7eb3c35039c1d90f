version: 1
name: mDiffFit
tool: mDiffFit
tool_version: montage-gridtools 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: reads all 4 headers in its first 14%
early_share: 0.133
read_order: {rule: arguments, agreement: 0.6}
costs: {startup_s: 0.1845, reading_s_per_byte: 0.0, closing_s_per_byte: 1.665e-08, mean_input_bytes: 18002880.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.121, 0.206, 0.206, 0.231, 0.26, 0.293, 0.319, 0.348, 0.399, 0.422, 0.455]
  writing: [0.477, 0.489, 0.498, 0.517, 0.525, 0.54, 0.548, 0.559, 0.572, 0.585, 0.747]
usage: {runtime_s: 1.383, cpu_s: 0.0, peak_memory_bytes: 48918528, read_bytes: 4342, written_bytes: 230}
reads:
- {file: region.hdr, first_touch_s: 0.1436, last_use_s: 0.667, size_bytes: 469, read_bytes: 2814}
- {file: b.fits, first_touch_s: 0.1845, last_use_s: 0.6297, size_bytes: 18002880, read_bytes: 18017088}
writes: []
