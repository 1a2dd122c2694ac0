"""Ten short lessons: a question, a figure, a guess and a takeaway."""

import streamlit as st

from cp4gen.app.learn import frames, guessing, steps
from cp4gen.app.shell.running import current_study
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.controls import unseen
from cp4gen.app.widgets.text import lead
from cp4gen.viz.lessons import LESSONS

current_study(needs_outcomes=False, shows_data=False)
number = steps.choose_lesson()
lesson = LESSONS[number]
lead(lesson.story)
with st.container(key="lesson-body"):
    picture, side = st.columns([0.71, 0.29], gap="medium")
seed = steps.notes(number, lesson)

with side:
    values = steps.controls(number, lesson)
    scene, latest = frames.scene_of(number, seed, values), unseen(guessing.key_of(number))
    mine = guessing.guess_at(lesson, values, latest)
    st.markdown(f"**{lesson.prompt}**")
    with st.container(key="lesson-answer"):
        if mine is None:
            guessing.ask(number, lesson, values)
        else:
            st.html(f'<div class="cp-answer">{guessing.answer_html(scene, mine)}</div>')
    steps.onward(number, scene, mine is not None)

with picture:
    figure = frames.marked(scene.answered if mine else scene.asking, number, seed, values, latest)
    view = number, *values.values()
    about = " · ".join([f"Lesson {number}", *(f"{name} = {value}" for name, value in values.items())])
    chart(figure, "lesson", "var(--cp-lesson-height)", label=lesson.title, view=view, scale=1.12, about=about)

frames.send(number, seed, values, latest)
