version: 1
name: picard MergeVcfs
tool: PicardCommandLine
tool_version: picard-tools 2.27.5
flags: [MergeVcfs]
syntax:
  neutral: [-I, --INPUT, -O, --OUTPUT, --QUIET, --VERBOSITY, --TMP_DIR, --CREATE_INDEX]
  processes: [PICARD_MERGEVCFS]
eligible: false
reason: checks that all 12 inputs exist in its first 6%
early_share: 0.06
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 1.808, reading_s_per_byte: 0.0, closing_s_per_byte: 8.253e-08, mean_input_bytes: 28707622.0}
lists_directory: false
usage: {runtime_s: 30.2399, cpu_s: 33.23, peak_memory_bytes: 339861504, read_bytes: 358943678, written_bytes: 344491316}
reads:
- {file: part0000.vcf, first_touch_s: 1.80613, last_use_s: 5.60793, size_bytes: 28289109, read_bytes: 28801109}
- {file: part0011.vcf, first_touch_s: 1.80774, last_use_s: 30.22794, size_bytes: 28800214, read_bytes: 29312214}
writes: []
