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
reason: needs its only late input in its first 8%
early_share: 0.073
read_order: {rule: arguments}
costs: {startup_s: 0.02054, reading_s_per_byte: 0.0, closing_s_per_byte: 1.321e-07, mean_input_bytes: 1963605.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 89% of its runtime, and does not ask for the size
  reading: [0.074, 0.162, 0.249, 0.365, 0.442, 0.54, 0.602, 0.698, 0.766, 0.888, 0.973]
  writing: [0.096, 0.19, 0.312, 0.393, 0.485, 0.575, 0.66, 0.718, 0.809, 0.915, 0.998]
usage: {runtime_s: 0.28, cpu_s: 0.28, peak_memory_bytes: 7958528, read_bytes: 2170093, written_bytes: 7885555}
reads:
- {file: genome.fa, first_touch_s: 0.003724, last_use_s: 0.01172, size_bytes: 200007, read_bytes: 200011}
- {file: reads.fq.gz, first_touch_s: 0.02054, last_use_s: 0.2777, size_bytes: 1963605, read_bytes: 1963605}
writes: []
