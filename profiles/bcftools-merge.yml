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
reason: opens all 12 inputs at once in its first 6%
early_share: 0.05
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.003654, reading_s_per_byte: 5.043e-10, closing_s_per_byte: 1.289e-08, mean_input_bytes: 1389820}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.016, 0.115, 0.22, 0.327, 0.433, 0.497, 0.597, 0.711, 0.772, 0.875, 0.998]
  writing: [0.053, 0.148, 0.243, 0.338, 0.433, 0.528, 0.622, 0.715, 0.808, 0.9, 0.994]
usage: {runtime_s: 0.227, cpu_s: 0.227, peak_memory_bytes: 5218304, read_bytes: 16737129, written_bytes: 10189850}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.003655, last_use_s: 0.2259, size_bytes: 1389818, read_bytes: 1393942}
- {file: part0011.vcf.gz, first_touch_s: 0.01137, last_use_s: 0.2268, size_bytes: 1389828, read_bytes: 1393952}
writes: []
