async def test_notifications_are_short_in_the_overview_and_whole_in_the_details(ha, client):
    message = "Replace the filter. " * 40
    await ha.call_service(
        "persistent_notification", "create", notification_id="filter", title="滤芯", message=message
    )
    try:
        overview = await client.call_tool("get_health")
        details = await client.call_tool("get_health", details="Notifications")
    finally:
        await ha.call_service("persistent_notification", "dismiss", notification_id="filter")
    newest = overview["notifications"][0]
    assert (newest["id"], newest["title"]) == ("filter", "滤芯")
    assert len(newest["message"]) < len(message)
    assert details["notifications"][0]["message"] == message


async def test_release_notes_are_returned_for_one_update_or_for_all(ha, client):
    states = await ha.get_states()
    entity_id = next(
        entity_id
        for entity_id, state in states.items()
        if entity_id.startswith("update.") and state["attributes"]["supported_features"] & 16
    )
    expected_notes = await ha.send_command("update/release_notes", entity_id=entity_id)
    assert (await client.call_tool("get_health", details=entity_id))["release_notes"] == expected_notes
    updates = (await client.call_tool("get_health", details="updates"))["updates"]
    assert expected_notes in [update.get("release_notes") for update in updates]
    error = await client.call_failing_tool("get_health", details="zzz")
    assert (error["code"], entity_id in error["updates"]) == ("invalid_input", True)


async def test_created_backup_has_its_id_and_size_and_is_listed(editing_hass, editor):
    backup = (await editor.call_tool("call_service_tool", domain="backup", service="create"))["backup"]
    try:
        stored = (await editing_hass.send_command("backup/details", backup_id=backup["id"]))["backup"]
        assert abs(backup["size_mb"] * 1e6 / stored["agents"]["backup.local"]["size"] - 1) < 0.001
        assert (await editor.call_tool("get_health", details="backups"))["backups"][0] == backup
    finally:
        await editing_hass.send_command("backup/delete", backup_id=backup["id"])
