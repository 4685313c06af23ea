list_files: [{}, configuration.yaml]
read_file: [{ path: packages/holiday.yaml }, Holiday]
edit_file:
  - { path: packages/holiday.yaml, old_text: "input_boolean:\n", new_text: "# $text\ninput_boolean:\n" }
  - change_id
