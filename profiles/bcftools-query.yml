version: 1
name: bcftools query
tool: bcftools
tool_version: bcftools 1.16
flags: [query]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOfiem
  deciding: [-r, -R]
  processes: [BCFTOOLS_QUERY*]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.025
read_order: {rule: arguments}
costs: {startup_s: 0.006505, reading_s_per_byte: 0.0, closing_s_per_byte: 9.824e-09, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.025, 0.119, 0.234, 0.331, 0.431, 0.512, 0.604, 0.692, 0.78, 0.876, 1.0]
  writing: [0.032, 0.12, 0.234, 0.333, 0.433, 0.513, 0.604, 0.693, 0.781, 0.877, 1.0]
usage: {runtime_s: 0.26, cpu_s: 0.26, peak_memory_bytes: 4038656, read_bytes: 25815881, written_bytes: 24348895}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.006505, last_use_s: 0.26, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.006505, last_use_s: 0.26, size_bytes: 25801952, read_bytes: 25806076}
writes: []
