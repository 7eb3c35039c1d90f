version: 1
name: macs2 callpeak
tool: macs2
tool_version: macs 2.2.7.1
flags: [callpeak]
syntax:
  deciding: []
  processes: [MACS2_CALLPEAK*]
eligible: true
reason: spends 79% of its runtime starting up, before it needs its only late input
early_share: 0.793
read_order: {rule: arguments}
costs: {startup_s: 0.2539, reading_s_per_byte: 0.0, closing_s_per_byte: 1.248e-07, mean_input_bytes: 529644.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.793, 0.799, 0.804, 0.81, 0.815, 0.819, 0.823, 0.827, 0.831, 0.835, 0.84]
  writing: [0.917, 0.917, 0.917, 0.917, 0.917, 0.917, 0.917, 0.917, 0.917, 0.917, 0.918]
usage: {runtime_s: 0.32, cpu_s: 0.32, peak_memory_bytes: 42352640, read_bytes: 7140993, written_bytes: 960502}
reads:
- {file: 0.bam, first_touch_s: 0.2539, last_use_s: 0.2688, size_bytes: 529644, read_bytes: 541932}
- {file: 0.bam, first_touch_s: 0.2539, last_use_s: 0.2688, size_bytes: 529644, read_bytes: 541932}
writes: []
