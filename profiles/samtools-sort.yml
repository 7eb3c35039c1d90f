version: 1
name: samtools sort
tool: samtools
tool_version: samtools 1.16.1
flags: [sort]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_SORT*]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.01
read_order: {rule: arguments}
costs: {startup_s: 0.006025, reading_s_per_byte: 0.0, closing_s_per_byte: 1.092e-07, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.01, 0.022, 0.034, 0.045, 0.056, 0.068, 0.08, 0.092, 0.105, 0.117, 0.135]
  writing: [0.161, 0.243, 0.326, 0.408, 0.49, 0.572, 0.653, 0.737, 0.821, 0.904, 0.988]
usage: {runtime_s: 0.574, cpu_s: 0.574, peak_memory_bytes: 92315648, read_bytes: 5218023, written_bytes: 4203480}
reads:
- {file: 0.bam, first_touch_s: 0.006025, last_use_s: 0.09205, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.006025, last_use_s: 0.09205, size_bytes: 5202430, read_bytes: 5206554}
writes: []
