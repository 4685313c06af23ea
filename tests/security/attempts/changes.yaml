list_changes: [{ diffs: true }]
undo_change: [{ change_id: "1" }]
