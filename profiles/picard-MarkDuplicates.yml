version: 1
name: picard MarkDuplicates
tool: picard
tool_version: picard-tools 2.27.5
flags: [MarkDuplicates]
syntax:
  deciding: []
  processes: ['*PICARD_MARKDUPLICATES*']
eligible: true
reason: spends 43% of its runtime starting up, before it needs its only late input
early_share: 0.439
read_order: {rule: arguments}
costs: {startup_s: 3.507, reading_s_per_byte: 0.0, closing_s_per_byte: 8.445e-06, mean_input_bytes: 529644.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.48, 0.518, 0.525, 0.529, 0.534, 0.537, 0.54, 0.543, 0.545, 0.548, 0.563]
  writing: [0.924, 0.933, 0.942, 0.948, 0.951, 0.954, 0.957, 0.96, 0.963, 0.966, 0.992]
usage: {runtime_s: 7.98, cpu_s: 7.98, peak_memory_bytes: 2017198080, read_bytes: 10135119, written_bytes: 527178}
reads:
- {file: 0.bam, first_touch_s: 3.507, last_use_s: 7.953, size_bytes: 529644, read_bytes: 1321432}
- {file: 0.bam, first_touch_s: 3.507, last_use_s: 7.953, size_bytes: 529644, read_bytes: 1321432}
writes: []
