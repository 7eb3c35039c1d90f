version: 1
name: vcftools
tool: vcftools
tool_version: vcftools 0.1.16
flags: []
syntax:
  deciding: []
  processes: [VCFTOOLS*]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.009
read_order: {rule: arguments}
costs: {startup_s: 0.002444, reading_s_per_byte: 0.0, closing_s_per_byte: 1.066e-08, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.009, 0.085, 0.187, 0.289, 0.372, 0.493, 0.576, 0.677, 0.78, 0.881, 0.974]
  writing: [0.997, 0.997, 0.997, 0.997, 0.998, 0.998, 0.998, 0.998, 0.998, 0.998, 0.999]
usage: {runtime_s: 0.2775, cpu_s: 0.279, peak_memory_bytes: 5664768, read_bytes: 25809261, written_bytes: 2860}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00244, last_use_s: 0.2767, size_bytes: 25801952, read_bytes: 25801952}
- {file: part0000.vcf.gz, first_touch_s: 0.00244, last_use_s: 0.2767, size_bytes: 25801952, read_bytes: 25801952}
writes: []
