version: 1
name: bcftools concat
tool: bcftools
tool_version: bcftools 1.16
flags: [concat]
syntax:
  neutral: [-o, --output, -O, --output-type, --no-version, --threads]
  synonyms: {-n: --naive, --file-list: -f}
  valued_letters: oOf
eligible: false
reason: reads all 12 headers in its first 10%
early_share: 0.091
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.01211, reading_s_per_byte: 0.0, closing_s_per_byte: 3.892e-09, mean_input_bytes: 2581096.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 88% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.119, 0.268, 0.354, 0.408, 0.469, 0.534, 0.637, 0.74, 0.834, 0.917, 0.999]
  writing: [0.233, 0.321, 0.393, 0.465, 0.535, 0.594, 0.709, 0.798, 0.872, 0.943, 1.0]
usage: {runtime_s: 0.132657, cpu_s: 0.12, peak_memory_bytes: 4231168, read_bytes: 31766869, written_bytes: 30950625}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00638, last_use_s: 0.02495, size_bytes: 2574915, read_bytes: 2640226}
- {file: part0011.vcf.gz, first_touch_s: 0.01211, last_use_s: 0.13236, size_bytes: 2582022, read_bytes: 2647333}
writes: []
