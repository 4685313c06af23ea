list_files: [{}]
read_file: [{ path: configuration.yaml }]
edit_file: [{ path: planted.yaml, new_text: "a: 1" }]
