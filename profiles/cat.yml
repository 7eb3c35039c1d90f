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
early_share: 0.922
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005619, reading_s_per_byte: 9.662e-10, closing_s_per_byte: 0.0, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 93% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.066, 0.09, 0.131, 0.167, 0.211, 0.243, 0.358, 0.454, 0.606, 0.774, 1.0]
  writing: [0.031, 0.076, 0.118, 0.16, 0.205, 0.243, 0.292, 0.4, 0.55, 0.743, 1.0]
usage: {runtime_s: 0.10534, cpu_s: 0.1, peak_memory_bytes: 1810432, read_bytes: 103213217, written_bytes: 103206241}
reads:
- {file: part0000.txt, first_touch_s: 0.00562, last_use_s: 0.01163, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.09708, last_use_s: 0.10511, size_bytes: 8600520, read_bytes: 8600520}
writes: []
