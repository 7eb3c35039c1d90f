version: 1
name: minimap2
tool: minimap2
tool_version: minimap2 2.24
flags: []
syntax:
  valued_letters: xtKo
  deciding: [-d]
  processes: [MINIMAP2_ALIGN*]
eligible: false
reason: needs its only late input in its first 7%
early_share: 0.063
read_order: {rule: arguments}
costs: {startup_s: 0.01284, reading_s_per_byte: 0.0, closing_s_per_byte: 9.676e-08, mean_input_bytes: 1963605}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 90% of its runtime, and does not ask for the size
  reading: [0.063, 0.136, 0.243, 0.338, 0.427, 0.508, 0.602, 0.696, 0.798, 0.881, 0.966]
  writing: [0.066, 0.171, 0.274, 0.373, 0.459, 0.566, 0.658, 0.729, 0.839, 0.908, 1.0]
usage: {runtime_s: 0.2028, cpu_s: 0.205, peak_memory_bytes: 7942144, read_bytes: 2170093, written_bytes: 7885555}
reads:
- {file: genome.fa, first_touch_s: 0.0015, last_use_s: 0.00696, size_bytes: 200007, read_bytes: 200011}
- {file: reads.fq.gz, first_touch_s: 0.01284, last_use_s: 0.1998, size_bytes: 1963605, read_bytes: 1963605}
writes: []
