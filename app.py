"""The dashboard: `streamlit run app.py`."""

from cp4gen.ui.shell import frame

page = frame.navigation()
frame.dress()
with frame.importing():  # after the frame, so that the browser loads plotly.js meanwhile
    from cp4gen.ui.shell import running
    from cp4gen.ui.shell.sidebar import sidebar

running.compile_on_first_start()
with running.explained():
    sidebar()
    running.run(page)
