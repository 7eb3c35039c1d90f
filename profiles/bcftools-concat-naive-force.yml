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
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.922
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.00502, reading_s_per_byte: 5.955e-10, closing_s_per_byte: 0.0, mean_input_bytes: 10771659}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 93% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.061, 0.159, 0.256, 0.349, 0.438, 0.529, 0.621, 0.718, 0.81, 0.905, 0.997]
  writing: [0.058, 0.157, 0.257, 0.349, 0.438, 0.531, 0.621, 0.719, 0.811, 0.905, 0.998]
usage: {runtime_s: 0.082, cpu_s: 0.082, peak_memory_bytes: 4186112, read_bytes: 129269712, written_bytes: 128485495}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00502, last_use_s: 0.01157, size_bytes: 10744791, read_bytes: 10744791}
- {file: part0011.vcf.gz, first_touch_s: 0.07563, last_use_s: 0.08176, size_bytes: 10780928, read_bytes: 10780928}
writes: []
