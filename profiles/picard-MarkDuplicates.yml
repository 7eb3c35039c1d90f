version: 1
name: picard MarkDuplicates
tool: picard
tool_version: picard-tools 2.27.5
flags: [MarkDuplicates]
syntax:
  deciding: []
  processes: ['*PICARD_MARKDUPLICATES*']
eligible: false
reason: needs its only late input in its first 14%
early_share: 0.138
read_order: {rule: arguments}
costs: {startup_s: 0.9518, reading_s_per_byte: 0.0, closing_s_per_byte: 1.119e-05, mean_input_bytes: 529644}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.158, 0.175, 0.18, 0.184, 0.189, 0.193, 0.198, 0.203, 0.207, 0.212, 0.216]
  writing: [0.956, 0.963, 0.97, 0.974, 0.977, 0.98, 0.983, 0.986, 0.989, 0.991, 0.997]
usage: {runtime_s: 6.879, cpu_s: 8.52, peak_memory_bytes: 2045292544, read_bytes: 9776528, written_bytes: 527178}
reads:
- {file: 0.bam, first_touch_s: 0.9518, last_use_s: 6.866, size_bytes: 529644, read_bytes: 1321432}
- {file: 0.bam, first_touch_s: 0.9518, last_use_s: 6.866, size_bytes: 529644, read_bytes: 1321432}
writes: []
