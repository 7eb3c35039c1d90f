version: 1
name: STAR --readFilesCommand
tool: STAR
tool_version: rna-star 2.7.10b
flags: [--readFilesCommand]
syntax:
  deciding: [--genomeFastaFiles, --readFilesCommand]
  processes: [STAR_ALIGN*]
eligible: false
reason: needs its only late input in its first 7%
early_share: 0.064
read_order: {rule: arguments}
costs: {startup_s: 0.04455, reading_s_per_byte: 0.0, closing_s_per_byte: 3.338e-07, mean_input_bytes: 1963605}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.069, 0.1, 0.128, 0.228, 0.252, 0.344, 0.46, 0.472, 0.485, 0.579, 0.69]
  writing: [0.045, 0.593, 0.598, 0.602, 0.607, 0.612, 0.616, 0.621, 0.767, 0.779, 0.987]
usage: {runtime_s: 0.7, cpu_s: 0.7, peak_memory_bytes: 138891264, read_bytes: 7362354, written_bytes: 6684116}
reads:
- {file: reads.fq.gz, first_touch_s: 0.04455, last_use_s: 0.5385, size_bytes: 1963605, read_bytes: 1963605}
- {file: index/SAindex, first_touch_s: 0.05288, last_use_s: 0.05477, size_bytes: 95643, read_bytes: 95643}
writes: []
