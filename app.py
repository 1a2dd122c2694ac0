"""The dashboard: `streamlit run app.py`."""

from cp4gen.ui import shell
from cp4gen.ui.sidebar import sidebar

page = shell.navigation()
shell.dress()
with shell.explained():
    shell.run(page, sidebar())
