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
reason: reads all 12 headers in its first 12%
early_share: 0.111
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006441, reading_s_per_byte: 0.0, closing_s_per_byte: 1.664e-09, mean_input_bytes: 2581096}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 93% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.06, 0.12, 0.161, 0.208, 0.267, 0.316, 0.394, 0.505, 0.589, 0.704, 0.995]
  writing: [0.115, 0.199, 0.283, 0.364, 0.449, 0.536, 0.623, 0.71, 0.802, 0.892, 0.998]
usage: {runtime_s: 0.058, cpu_s: 0.058, peak_memory_bytes: 4161536, read_bytes: 31766695, written_bytes: 30950321}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.003494, last_use_s: 0.01082, size_bytes: 2574915, read_bytes: 2640226}
- {file: part0011.vcf.gz, first_touch_s: 0.00644, last_use_s: 0.05774, size_bytes: 2582022, read_bytes: 2647333}
writes: []
