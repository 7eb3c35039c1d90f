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
early_share: 0.026
read_order: {rule: arguments}
costs: {startup_s: 0.003389, reading_s_per_byte: 0.0, closing_s_per_byte: 2.471e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.026, 0.122, 0.22, 0.315, 0.413, 0.51, 0.608, 0.706, 0.802, 0.898, 0.997]
  writing: [0.005, 0.124, 0.222, 0.317, 0.415, 0.512, 0.609, 0.707, 0.803, 0.899, 0.999]
usage: {runtime_s: 0.132, cpu_s: 0.134, peak_memory_bytes: 3686400, read_bytes: 5218023, written_bytes: 63788979}
reads:
- {file: 0.bam, first_touch_s: 0.00339, last_use_s: 0.1316, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00339, last_use_s: 0.1316, size_bytes: 5202430, read_bytes: 5206554}
writes: []
