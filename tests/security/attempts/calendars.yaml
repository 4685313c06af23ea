edit_calendar_event: [{ calendar: calendar.calendar_1, event: { summary: Planted, start: "2030-01-01" } }]
