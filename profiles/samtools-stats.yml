version: 1
name: samtools stats
tool: samtools
tool_version: samtools 1.16.1
flags: [stats]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_STATS*]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.017
read_order: {rule: arguments}
costs: {startup_s: 0.004714, reading_s_per_byte: 0.0, closing_s_per_byte: 5.237e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.017, 0.117, 0.214, 0.311, 0.409, 0.507, 0.603, 0.7, 0.798, 0.895, 0.999]
  writing: [0.984, 0.986, 0.988, 0.989, 0.991, 0.992, 0.994, 0.995, 0.997, 0.998, 1.0]
usage: {runtime_s: 0.2772, cpu_s: 0.278, peak_memory_bytes: 4354048, read_bytes: 5218023, written_bytes: 30911}
reads:
- {file: 0.bam, first_touch_s: 0.00471, last_use_s: 0.277, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00471, last_use_s: 0.277, size_bytes: 5202430, read_bytes: 5206554}
writes: []
