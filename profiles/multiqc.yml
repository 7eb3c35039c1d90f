version: 1
name: multiqc
tool: multiqc
tool_version: multiqc 1.35
flags: []
syntax:
  neutral: [-q, --quiet, -f, --force, -o, --outdir, -n, --filename, -i, --title, --cl-config]
  valued_letters: oni
  processes: [MULTIQC]
eligible: true
reason: spends 60% of its runtime starting up, then checks that all 300 inputs exist
early_share: 0.609
read_order: {rule: name, reverse: true, agreement: 1.0}
costs: {startup_s: 2.948, reading_s_per_byte: 0.0, closing_s_per_byte: 2.299e-07, mean_input_bytes: 27424}
lists_directory: true
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.619, 0.653, 0.665, 0.672, 0.678, 0.683, 0.686, 0.69, 0.694, 0.701, 0.721]
  writing: []
usage: {runtime_s: 4.84, cpu_s: 4.84, peak_memory_bytes: 213344256, read_bytes: 52323370, written_bytes: 13673859}
reads:
- {file: reports/part0299.stats, first_touch_s: 2.934, last_use_s: 3.492, size_bytes: 27424, read_bytes: 54848}
- {file: reports/part0000.stats, first_touch_s: 2.948, last_use_s: 3.347, size_bytes: 27424, read_bytes: 54848}
writes: []
