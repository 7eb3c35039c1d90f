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
early_share: 0.02
read_order: {rule: arguments}
costs: {startup_s: 0.004636, reading_s_per_byte: 0.0, closing_s_per_byte: 8.735e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.02, 0.122, 0.218, 0.317, 0.413, 0.51, 0.607, 0.704, 0.801, 0.9, 0.998]
  writing: [0.023, 0.122, 0.22, 0.317, 0.415, 0.513, 0.609, 0.706, 0.803, 0.9, 0.999]
usage: {runtime_s: 0.23, cpu_s: 0.23, peak_memory_bytes: 4018176, read_bytes: 25815881, written_bytes: 24348895}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.004637, last_use_s: 0.2296, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.004637, last_use_s: 0.2296, size_bytes: 25801952, read_bytes: 25806076}
writes: []
