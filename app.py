"""The dashboard: `streamlit run app.py`."""

from cp4gen.ui import frame

page = frame.navigation()
frame.dress()
with frame.importing():  # after the frame, so that the browser loads plotly.js meanwhile
    from cp4gen.ui import shell
    from cp4gen.ui.sidebar import sidebar

shell.compile_on_first_start()
with shell.explained():
    shell.run(page, sidebar())
