version: 1
name: bowtie2-build
tool: bowtie2-build
tool_version: bowtie2 2.5.0
flags: []
syntax:
  deciding: []
  processes: [BOWTIE2_BUILD]
eligible: false
reason: needs its only late input in its first 10%
early_share: 0.1
read_order: {rule: arguments}
costs: {startup_s: 0.1029, reading_s_per_byte: 0.0, closing_s_per_byte: 6.181e-07, mean_input_bytes: 1500007.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.105, 0.106, 0.106, 0.107, 0.107, 0.108, 0.108, 0.111, 0.114, 0.977, 0.977]
  writing: [0.106, 0.581, 0.594, 0.598, 0.603, 0.607, 0.957, 0.962, 0.967, 0.972, 0.98]
usage: {runtime_s: 1.03, cpu_s: 1.03, peak_memory_bytes: 98775040, read_bytes: 7610768, written_bytes: 10514038}
reads:
- {file: genome.fa, first_touch_s: 0.1029, last_use_s: 0.6333, size_bytes: 1500007, read_bytes: 6000028, sequential: false}
- {file: genome.fa, first_touch_s: 0.1029, last_use_s: 0.6333, size_bytes: 1500007, read_bytes: 6000028, sequential: false}
writes: []
