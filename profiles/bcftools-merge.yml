version: 1
name: bcftools merge
tool: bcftools
tool_version: bcftools 1.16
flags: [merge]
syntax:
  neutral: [-o, --output, -O, --output-type, --no-version, --threads, --no-index, -m, --merge, -l, --file-list, --force-samples]
  valued_letters: oOml
  processes: [BCFTOOLS_MERGE*]
eligible: false
reason: opens all 12 inputs at once in its first 2%
early_share: 0.018
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005044, reading_s_per_byte: 5.961e-10, closing_s_per_byte: 4.684e-08, mean_input_bytes: 1389820.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.02, 0.164, 0.243, 0.374, 0.455, 0.536, 0.617, 0.718, 0.815, 0.875, 0.999]
  writing: [0.063, 0.168, 0.275, 0.384, 0.469, 0.55, 0.642, 0.742, 0.827, 0.903, 0.994]
usage: {runtime_s: 0.796247, cpu_s: 0.78, peak_memory_bytes: 5353472, read_bytes: 16737303, written_bytes: 10190162}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00504, last_use_s: 0.79462, size_bytes: 1389818, read_bytes: 1393942}
- {file: part0011.vcf.gz, first_touch_s: 0.01416, last_use_s: 0.79608, size_bytes: 1389828, read_bytes: 1393952}
writes: []
