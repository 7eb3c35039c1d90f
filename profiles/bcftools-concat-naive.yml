version: 1
name: bcftools concat --naive
tool: bcftools
tool_version: bcftools 1.16
flags: [concat, --naive]
syntax:
  neutral: [-o, --output, -O, --output-type, --no-version, --threads]
  synonyms: {-n: --naive, --file-list: -f}
  valued_letters: oOf
eligible: false
reason: reads all 12 headers in its first 9%
early_share: 0.088
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.00857, reading_s_per_byte: 0.0, closing_s_per_byte: 6.841e-10, mean_input_bytes: 10771659}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.034, 0.11, 0.171, 0.25, 0.323, 0.433, 0.533, 0.617, 0.741, 0.875, 0.998]
  writing: [0.094, 0.19, 0.288, 0.379, 0.469, 0.563, 0.649, 0.736, 0.823, 0.909, 0.999]
usage: {runtime_s: 0.097, cpu_s: 0.097, peak_memory_bytes: 4358144, read_bytes: 130053444, written_bytes: 128485563}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.003306, last_use_s: 0.01702, size_bytes: 10744791, read_bytes: 10810102}
- {file: part0011.vcf.gz, first_touch_s: 0.008568, last_use_s: 0.09678, size_bytes: 10780928, read_bytes: 10846239}
writes: []
