version: 1
name: STAR --readFilesCommand
tool: STAR
tool_version: rna-star 2.7.10b
flags: [--readFilesCommand]
syntax:
  deciding: [--genomeFastaFiles, --readFilesCommand]
  processes: [STAR_ALIGN*]
eligible: false
reason: needs its only late input in its first 10%
early_share: 0.091
read_order: {rule: arguments}
costs: {startup_s: 0.06037, reading_s_per_byte: 0.0, closing_s_per_byte: 3.054e-07, mean_input_bytes: 1963605.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.095, 0.107, 0.167, 0.301, 0.306, 0.445, 0.562, 0.571, 0.581, 0.692, 0.811]
  writing: [0.072, 0.732, 0.735, 0.739, 0.742, 0.746, 0.753, 0.759, 0.928, 0.935, 0.987]
usage: {runtime_s: 0.66, cpu_s: 0.66, peak_memory_bytes: 142258176, read_bytes: 7362376, written_bytes: 6684116}
reads:
- {file: reads.fq.gz, first_touch_s: 0.06037, last_use_s: 0.6088, size_bytes: 1963605, read_bytes: 1963605}
- {file: index/SAindex, first_touch_s: 0.06976, last_use_s: 0.07343, size_bytes: 95643, read_bytes: 95643}
writes: []
