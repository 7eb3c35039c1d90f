version: 1
name: freebayes
tool: freebayes
tool_version: freebayes 1.3.6
flags: []
syntax:
  synonyms: {--region: -r, --targets: -t}
  deciding: [-r, -t]
  processes: [FREEBAYES]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.024
read_order: {rule: arguments}
costs: {startup_s: 0.01684, reading_s_per_byte: 0.0, closing_s_per_byte: 1.271e-06, mean_input_bytes: 529644.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.024, 0.1, 0.184, 0.265, 0.385, 0.471, 0.599, 0.695, 0.788, 0.878, 0.997]
  writing: [0.024, 0.074, 0.169, 0.258, 0.376, 0.463, 0.587, 0.687, 0.787, 0.877, 1.0]
usage: {runtime_s: 0.69, cpu_s: 0.69, peak_memory_bytes: 7798784, read_bytes: 1153780, written_bytes: 310400}
reads:
- {file: genome.fa, first_touch_s: 0.01541, last_use_s: 0.6789, size_bytes: 200007, read_bytes: 600021}
- {file: 0.bam, first_touch_s: 0.01684, last_use_s: 0.689, size_bytes: 529644, read_bytes: 533768}
writes: []
