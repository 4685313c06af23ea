list_timers: [{}]
cancel_timer: [{}, { name: NAS }, { name: Server Rak }, { name: all }, { timer_id: t0 }]
announce:
  - { message: Hello }
  - { message: Hello, area: Kitchen }
  - { message: Hello, name: media_player.kitchen_speaker }
  - { message: Hello, name: kitchen speaker, when: in 1 second }
