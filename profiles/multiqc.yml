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
reason: spends 62% of its runtime starting up, then checks that all 300 inputs exist
early_share: 0.623
read_order: {rule: name, reverse: true, agreement: 1.0}
costs: {startup_s: 35.76, reading_s_per_byte: 0.0, closing_s_per_byte: 2.63e-06, mean_input_bytes: 27424.0}
lists_directory: true
usage: {runtime_s: 57.405659, cpu_s: 7.54, peak_memory_bytes: 197595136, read_bytes: 52322293, written_bytes: 13674493}
reads:
- {file: reports/part0299.stats, first_touch_s: 35.66803, last_use_s: 43.0296, size_bytes: 27424, read_bytes: 54848}
- {file: reports/part0000.stats, first_touch_s: 35.76452, last_use_s: 41.18195, size_bytes: 27424, read_bytes: 54848}
writes: []
