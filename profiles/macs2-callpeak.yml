version: 1
name: macs2 callpeak
tool: macs2
tool_version: macs 2.2.7.1
flags: [callpeak]
syntax:
  deciding: []
  processes: [MACS2_CALLPEAK*]
eligible: true
reason: spends 78% of its runtime starting up, before it needs its only late input
early_share: 0.785
read_order: {rule: arguments}
costs: {startup_s: 0.1869, reading_s_per_byte: 0.0, closing_s_per_byte: 9.659e-08, mean_input_bytes: 529644}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.785, 0.788, 0.791, 0.795, 0.801, 0.807, 0.811, 0.815, 0.818, 0.822, 0.826]
  writing: [0.921, 0.921, 0.921, 0.922, 0.922, 0.922, 0.922, 0.922, 0.922, 0.922, 0.922]
usage: {runtime_s: 0.238, cpu_s: 0.238, peak_memory_bytes: 42037248, read_bytes: 7140993, written_bytes: 960502}
reads:
- {file: 0.bam, first_touch_s: 0.1868, last_use_s: 0.1975, size_bytes: 529644, read_bytes: 541932}
- {file: 0.bam, first_touch_s: 0.1868, last_use_s: 0.1975, size_bytes: 529644, read_bytes: 541932}
writes: []
