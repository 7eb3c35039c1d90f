version: 1
name: bowtie2-build
tool: bowtie2-build
tool_version: bowtie2 2.5.0
flags: []
syntax:
  deciding: []
  processes: [BOWTIE2_BUILD]
eligible: false
reason: needs its only late input in its first 14%
early_share: 0.138
read_order: {rule: arguments}
costs: {startup_s: 0.1016, reading_s_per_byte: 0.0, closing_s_per_byte: 4.216e-07, mean_input_bytes: 1500007}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.145, 0.146, 0.147, 0.149, 0.15, 0.152, 0.153, 0.603, 0.607, 0.611, 0.616]
  writing: [0.146, 0.584, 0.589, 0.594, 0.599, 0.759, 0.956, 0.973, 0.978, 0.983, 0.988]
usage: {runtime_s: 0.734, cpu_s: 0.734, peak_memory_bytes: 98623488, read_bytes: 7610768, written_bytes: 10514038}
reads:
- {file: genome.fa, first_touch_s: 0.1015, last_use_s: 0.4522, size_bytes: 1500007, read_bytes: 6000028, sequential: false}
- {file: genome.fa, first_touch_s: 0.1015, last_use_s: 0.4522, size_bytes: 1500007, read_bytes: 6000028, sequential: false}
writes: []
