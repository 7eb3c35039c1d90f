version: 1
name: picard MergeVcfs
tool: PicardCommandLine
tool_version: picard-tools 2.27.5
flags: [MergeVcfs]
syntax:
  neutral: [-I, --INPUT, -O, --OUTPUT, --QUIET, --VERBOSITY, --TMP_DIR, --CREATE_INDEX]
  processes: [PICARD_MERGEVCFS]
eligible: false
reason: checks that all 12 inputs exist in its first 10%
early_share: 0.095
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 1.081, reading_s_per_byte: 0.0, closing_s_per_byte: 3.0e-08, mean_input_bytes: 28707622}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 89% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.101, 0.257, 0.341, 0.423, 0.51, 0.587, 0.667, 0.761, 0.842, 0.92, 0.999]
  writing: [0.105, 0.275, 0.353, 0.434, 0.518, 0.598, 0.682, 0.765, 0.845, 0.922, 0.999]
usage: {runtime_s: 11.42, cpu_s: 13.3, peak_memory_bytes: 439234560, read_bytes: 358865819, written_bytes: 344490327}
reads:
- {file: part0000.vcf, first_touch_s: 1.08, last_use_s: 3.008, size_bytes: 28289109, read_bytes: 28801109}
- {file: part0011.vcf, first_touch_s: 1.081, last_use_s: 11.41, size_bytes: 28800214, read_bytes: 29312214}
writes: []
