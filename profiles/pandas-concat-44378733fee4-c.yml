version: 1
name: pandas concat
tool: python3
tool_version: pandas 3.1.2
flags: ['#44378733fee4', -c]
eligible: true
reason: reads its 12 inputs in argument order, and does 85% of its work before it touches the last (67% is start-up)
early_share: 0.858
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.5136, reading_s_per_byte: 4.399e-09, closing_s_per_byte: 2.762e-09, mean_input_bytes: 2866855}
lists_directory: true
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.676, 0.697, 0.715, 0.737, 0.754, 0.769, 0.795, 0.817, 0.835, 0.853, 0.87]
  writing: [0.888, 0.891, 0.894, 0.896, 0.899, 0.901, 0.904, 0.906, 0.909, 0.912, 0.914]
usage: {runtime_s: 0.76, cpu_s: 0.76, peak_memory_bytes: 152793088, read_bytes: 49885771, written_bytes: 46080969}
reads:
- {file: part0000.csv, first_touch_s: 0.5136, last_use_s: 0.5276, size_bytes: 2866855, read_bytes: 2866855}
- {file: part0011.csv, first_touch_s: 0.6523, last_use_s: 0.6645, size_bytes: 2866855, read_bytes: 2866855}
writes: []
