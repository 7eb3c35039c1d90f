version: 1
name: vcftools
tool: vcftools
tool_version: vcftools 0.1.16
flags: []
syntax:
  deciding: []
  processes: [VCFTOOLS*]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.016
read_order: {rule: arguments}
costs: {startup_s: 0.005037, reading_s_per_byte: 0.0, closing_s_per_byte: 1.221e-08, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.019, 0.095, 0.187, 0.322, 0.412, 0.502, 0.582, 0.702, 0.775, 0.892, 0.971]
  writing: [0.998, 0.998, 0.998, 0.998, 0.998, 0.998, 0.998, 0.998, 0.998, 0.998, 0.998]
usage: {runtime_s: 0.32, cpu_s: 0.32, peak_memory_bytes: 5611520, read_bytes: 25809261, written_bytes: 2860}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.005037, last_use_s: 0.3192, size_bytes: 25801952, read_bytes: 25801952}
- {file: part0000.vcf.gz, first_touch_s: 0.005037, last_use_s: 0.3192, size_bytes: 25801952, read_bytes: 25801952}
writes: []
