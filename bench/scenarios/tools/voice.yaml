get_status: [{ name: $name }, $light]
control: [{ action: toggle, name: $name }, changed]
find_media: [{ query: 晴天 }, 周杰伦]
play_media: [{ query: 晴天, area: 客厅 }, 晴天]
