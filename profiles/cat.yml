version: 1
name: cat
tool: cat
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-u]
  processes: [CAT_FASTQ, CAT_CAT]
eligible: true
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.923
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006832, reading_s_per_byte: 6.399e-10, closing_s_per_byte: 1.168e-12, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 83% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.158, 0.226, 0.299, 0.377, 0.461, 0.545, 0.643, 0.768, 0.84, 0.916, 0.997]
  writing: [0.071, 0.181, 0.272, 0.364, 0.458, 0.546, 0.639, 0.728, 0.817, 0.905, 0.998]
usage: {runtime_s: 0.073, cpu_s: 0.073, peak_memory_bytes: 1626112, read_bytes: 103213217, written_bytes: 103206241}
reads:
- {file: part0000.txt, first_touch_s: 0.006835, last_use_s: 0.01222, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.06738, last_use_s: 0.07278, size_bytes: 8600520, read_bytes: 8600520}
writes: []
