edit_calendar_event: [{ calendar: calendar.bench, event: { summary: $text, start: "2030-01-01 10:00" } }, uid]
