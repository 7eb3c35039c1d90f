version: 1
name: samtools depth
tool: samtools
tool_version: samtools 1.16.1
flags: [depth]
syntax:
  valued_letters: o@TO
  deciding: [-r]
  processes: [SAMTOOLS_DEPTH]
eligible: false
reason: needs its only late input in its first 12%
early_share: 0.118
read_order: {rule: arguments}
costs: {startup_s: 0.007064, reading_s_per_byte: 0.0, closing_s_per_byte: 1.018e-08, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.118, 0.118, 0.118, 0.118, 0.119, 0.119, 0.119, 0.119, 0.119, 0.12, 0.12]
  writing: [0.12, 0.226, 0.331, 0.416, 0.518, 0.615, 0.681, 0.764, 0.887, 0.962, 1.0]
usage: {runtime_s: 0.06, cpu_s: 0.06, peak_memory_bytes: 3588096, read_bytes: 5218023, written_bytes: 3088718}
reads:
- {file: 0.bam, first_touch_s: 0.007064, last_use_s: 0.05995, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.007064, last_use_s: 0.05995, size_bytes: 5202430, read_bytes: 5206554}
writes: []
