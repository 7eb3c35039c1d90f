version: 1
name: stringtie
tool: stringtie
tool_version: stringtie 2.2.1
flags: []
syntax:
  deciding: [--merge]
  processes: [STRINGTIE_STRINGTIE]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.014
read_order: {rule: arguments}
costs: {startup_s: 0.003862, reading_s_per_byte: 0.0, closing_s_per_byte: 5.208e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 46% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.015, 0.061, 0.107, 0.153, 0.198, 0.243, 0.289, 0.338, 0.387, 0.434, 0.483]
  writing: [0.996, 0.997, 0.997, 0.997, 0.997, 0.998, 0.998, 0.998, 0.999, 0.999, 0.999]
usage: {runtime_s: 0.2748, cpu_s: 0.276, peak_memory_bytes: 57782272, read_bytes: 5260727, written_bytes: 70857}
reads:
- {file: genes.gtf, first_touch_s: 0.00384, last_use_s: 0.00461, size_bytes: 7306, read_bytes: 7306}
- {file: 0.bam, first_touch_s: 0.00386, last_use_s: 0.1327, size_bytes: 5202430, read_bytes: 5206554}
writes: []
