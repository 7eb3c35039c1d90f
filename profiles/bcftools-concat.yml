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
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.049, 0.128, 0.163, 0.238, 0.288, 0.345, 0.488, 0.638, 0.759, 0.887, 0.998]
  writing: [0.128, 0.17, 0.225, 0.281, 0.321, 0.418, 0.558, 0.716, 0.824, 0.901, 1.0]
usage: {runtime_s: 0.132657, cpu_s: 0.12, peak_memory_bytes: 4231168, read_bytes: 31766869, written_bytes: 30950625}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00638, last_use_s: 0.02495, size_bytes: 2574915, read_bytes: 2640226}
- {file: part0011.vcf.gz, first_touch_s: 0.01211, last_use_s: 0.13236, size_bytes: 2582022, read_bytes: 2647333}
writes: []
