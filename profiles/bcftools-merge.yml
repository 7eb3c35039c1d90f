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
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.019, 0.152, 0.23, 0.33, 0.413, 0.503, 0.591, 0.683, 0.776, 0.881, 0.979]
  writing: [0.069, 0.16, 0.249, 0.35, 0.436, 0.521, 0.611, 0.701, 0.796, 0.906, 0.993]
usage: {runtime_s: 0.796247, cpu_s: 0.78, peak_memory_bytes: 5353472, read_bytes: 16737303, written_bytes: 10190162}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00504, last_use_s: 0.79462, size_bytes: 1389818, read_bytes: 1393942}
- {file: part0011.vcf.gz, first_touch_s: 0.01416, last_use_s: 0.79608, size_bytes: 1389828, read_bytes: 1393952}
writes: []
