version: 1
name: pandas concat
tool: python3
tool_version: pandas 3.1.2
flags: ['#44378733fee4', -c]
eligible: true
reason: reads its 12 inputs in argument order, and does 87% of its work before it touches the last (65% is start-up)
early_share: 0.877
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 1.059, reading_s_per_byte: 1.142e-08, closing_s_per_byte: 4.825e-09, mean_input_bytes: 2866855.0}
lists_directory: true
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.689, 0.711, 0.726, 0.735, 0.749, 0.764, 0.774, 0.789, 0.803, 0.82, 0.828]
  writing: [0.904, 0.906, 0.907, 0.909, 0.91, 0.911, 0.913, 0.914, 0.915, 0.917, 0.918]
usage: {runtime_s: 1.617747, cpu_s: 1.52, peak_memory_bytes: 152416256, read_bytes: 49885619, written_bytes: 46080969}
reads:
- {file: part0000.csv, first_touch_s: 1.05891, last_use_s: 1.08806, size_bytes: 2866855, read_bytes: 2866855}
- {file: part0011.csv, first_touch_s: 1.41903, last_use_s: 1.44529, size_bytes: 2866855, read_bytes: 2866855}
writes: []
