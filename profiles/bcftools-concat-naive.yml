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
early_share: 0.089
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.01317, reading_s_per_byte: 0.0, closing_s_per_byte: 1.045e-09, mean_input_bytes: 10771659.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.015, 0.115, 0.2, 0.277, 0.366, 0.438, 0.597, 0.682, 0.756, 0.88, 1.0]
  writing: [0.033, 0.14, 0.232, 0.32, 0.392, 0.515, 0.652, 0.724, 0.802, 0.899, 1.0]
usage: {runtime_s: 0.148297, cpu_s: 0.14, peak_memory_bytes: 4390912, read_bytes: 130053444, written_bytes: 128485563}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00642, last_use_s: 0.02657, size_bytes: 10744791, read_bytes: 10810102}
- {file: part0011.vcf.gz, first_touch_s: 0.01317, last_use_s: 0.14799, size_bytes: 10780928, read_bytes: 10846239}
writes: []
