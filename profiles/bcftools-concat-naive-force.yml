version: 1
name: bcftools concat --naive-force
tool: bcftools
tool_version: bcftools 1.16
flags: [concat, --naive-force]
syntax:
  neutral: [-o, --output, -O, --output-type, --no-version, --threads]
  synonyms: {-n: --naive, --file-list: -f}
  valued_letters: oOf
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.92
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.004349, reading_s_per_byte: 8.904e-10, closing_s_per_byte: 0.0, mean_input_bytes: 10771659.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 89% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.104, 0.175, 0.283, 0.348, 0.417, 0.47, 0.573, 0.666, 0.806, 0.905, 0.995]
  writing: [0.105, 0.175, 0.283, 0.348, 0.417, 0.477, 0.532, 0.666, 0.807, 0.906, 0.995]
usage: {runtime_s: 0.119441, cpu_s: 0.11, peak_memory_bytes: 4063232, read_bytes: 129269712, written_bytes: 128485495}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00435, last_use_s: 0.01454, size_bytes: 10744791, read_bytes: 10744791}
- {file: part0011.vcf.gz, first_touch_s: 0.10984, last_use_s: 0.11909, size_bytes: 10780928, read_bytes: 10780928}
writes: []
