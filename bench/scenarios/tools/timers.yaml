list_timers: [{}, recent]
cancel_timer: [{ name: all }, cancelled]
