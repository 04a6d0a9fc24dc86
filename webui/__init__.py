"""The pages and the JSON API. The factory is `webui.app.create_app`; importing it here would slow `--help`."""
