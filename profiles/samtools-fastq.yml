version: 1
name: samtools fastq
tool: samtools
tool_version: samtools 1.16.1
flags: [fastq]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_FASTQ, SAMTOOLS_BAM2FQ]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.022
read_order: {rule: arguments}
costs: {startup_s: 0.003078, reading_s_per_byte: 0.0, closing_s_per_byte: 2.631e-08, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.022, 0.11, 0.198, 0.289, 0.403, 0.473, 0.572, 0.67, 0.765, 0.899, 0.996]
  writing: [0.019, 0.115, 0.199, 0.291, 0.404, 0.476, 0.573, 0.671, 0.767, 0.899, 0.999]
usage: {runtime_s: 0.14, cpu_s: 0.14, peak_memory_bytes: 3784704, read_bytes: 5218023, written_bytes: 63788979}
reads:
- {file: 0.bam, first_touch_s: 0.003078, last_use_s: 0.1395, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.003078, last_use_s: 0.1395, size_bytes: 5202430, read_bytes: 5206554}
writes: []
