"""The dashboard: `streamlit run app.py`. Streamlit imports this file once, then runs it for every screen."""

import streamlit as st

from cp4gen.app.shell import frame, starting
from cp4gen.app.shell.routes import routes

if __name__ != "__main__":
    app = st.App(__file__, lifespan=starting.lifespan, routes=routes())
else:
    page = frame.navigation()
    frame.dress()
    with starting.ready(page) as line:
        from cp4gen.app.data import files
        from cp4gen.app.shell import links, presenting, running
        from cp4gen.app.shell.sidebar import sidebar

        with running.explained():
            try:
                links.note_request()
                if not (lost := links.lacks_upload()):
                    sidebar()
            finally:
                line.empty()
            if lost:
                files.ask_again()
            else:
                presenting.controls(page)
                links.complain()
                running.run(page)
                links.complain_of_page()
