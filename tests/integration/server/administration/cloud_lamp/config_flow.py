"""The flows. Only its selector marks `login_phrase` as a credential, and the texts quote it."""

import asyncio

import probatio
from homeassistant.config_entries import ConfigFlow, OptionsFlow
from homeassistant.helpers.selector import TextSelector

PASSWORD = TextSelector({"type": "password"})
LOGIN_SCHEMA = probatio.Schema({probatio.Required("login_phrase"): PASSWORD})
OPTIONS_SCHEMA = probatio.Schema(
    {
        probatio.Optional("interval", default=30): probatio.All(int, probatio.Range(min=5)),
        probatio.Optional("note"): str,
        probatio.Optional("stream"): str,
        probatio.Optional("login_phrase"): PASSWORD,
    }
)


class CloudLampFlow(ConfigFlow, domain="cloud_lamp"):
    """A menu, then a browser or two forms."""

    @staticmethod
    def async_get_options_flow(config_entry):
        """Return the options flow."""
        return CloudLampOptionsFlow()

    async def async_step_user(self, user_input=None):
        """Show the menu."""
        return self.async_show_menu(step_id="user", menu_options=["account", "browser", "search"])

    async def async_step_browser(self, user_input=None):
        """Wait for a browser."""
        return self.async_external_step(step_id="browser", url="http://127.0.0.1:1/login")

    async def async_step_search(self, user_input=None):
        """Show a progress step, and then the confirmation."""
        if self.cur_step["step_id"] == "search":
            return self.async_show_progress_done(next_step_id="confirm")
        task = self.hass.async_create_task(asyncio.sleep(0), eager_start=False)
        return self.async_show_progress(step_id="search", progress_action="search", progress_task=task)

    async def async_step_account(self, user_input=None):
        """Accept a password that starts with `right`."""
        schema = LOGIN_SCHEMA.extend({probatio.Required("username"): str})
        if user_input is None:
            return self.async_show_form(step_id="account", data_schema=schema)
        if not user_input["login_phrase"].startswith("right"):
            return self.async_show_form(
                step_id="account",
                data_schema=self.add_suggested_values_to_schema(schema, user_input),
                errors={"base": "invalid_auth"},
                description_placeholders={"attempt": user_input["login_phrase"]},
            )
        self.account = user_input
        return await self.async_step_room()

    async def async_step_room(self, user_input=None):
        """Ask for a room."""
        if user_input is None:
            schema = probatio.Schema({probatio.Required("room"): probatio.In({1: "Hall", 2: "Attic"})})
            return self.async_show_form(step_id="room", data_schema=schema)
        return self.async_create_entry(title=self.account["username"], data=self.account | user_input)

    async def async_step_integration_discovery(self, discovery_info):
        """Offer a discovered lamp."""
        self.context["title_placeholders"] = {"name": "Hall lamp"}
        return await self.async_step_confirm()

    async def async_step_confirm(self, user_input=None):
        """Show a form without fields."""
        if user_input is None:
            return self.async_show_form(step_id="confirm")
        return self.async_create_entry(title="Hall lamp", data={})

    async def async_step_reauth(self, entry_data):
        """Start a reauthentication."""
        return await self.async_step_reauth_confirm()

    async def async_step_reauth_confirm(self, user_input=None):
        """Store a new password."""
        if user_input is None:
            return self.async_show_form(step_id="reauth_confirm", data_schema=LOGIN_SCHEMA)
        return self.async_update_reload_and_abort(self._get_reauth_entry(), data_updates=user_input)


class CloudLampOptionsFlow(OptionsFlow):
    """One form, which erases omitted fields."""

    async def async_step_init(self, user_input=None):
        """Show or store the options."""
        if user_input is not None:
            return self.async_create_entry(data=user_input)
        schema = self.add_suggested_values_to_schema(OPTIONS_SCHEMA, self.config_entry.options)
        return self.async_show_form(step_id="init", data_schema=schema)
