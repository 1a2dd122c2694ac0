"""Nine short lessons: a question, a figure, a guess and a takeaway."""

import streamlit as st

from cp4gen.lessons import LESSONS
from cp4gen.lessons.drawing import enlarged
from cp4gen.study.store import remembered
from cp4gen.ui.learn import steps
from cp4gen.ui.shell.running import current_study
from cp4gen.ui.shell.visitor import visitor
from cp4gen.ui.widgets.chart import chart
from cp4gen.ui.widgets.controls import LINKED
from cp4gen.ui.widgets.text import lead

current_study(needs_outcomes=False)
number, presenting = steps.choose_lesson()
lesson = LESSONS[number]
lead(lesson.story)
picture, side = st.columns([0.71, 0.29], gap="medium")

with st.container(key="lesson-notes"):
    with st.expander("The formula and the Python"):
        st.latex(lesson.formula)
        st.code(f"import cp4gen\n{lesson.code}")
        seed = st.number_input(
            "Seed of the lessons' data", 0, 10**6, 0, key="lesson_seed", width=200, **LINKED
        )
    st.caption(f"Lesson {number}: {lesson.title.rstrip('?')}. Lessons use their own data, not the sidebar's.")

with side:
    values = steps.controls(number, lesson)
    scene = remembered(visitor().store, steps.scene_of, number, seed, values)
    answered = steps.guess(number, lesson, scene)
    steps.onward(number, scene, answered)

with picture:
    figure = scene.answered if answered else scene.asking
    figure = figure | {"layout": enlarged(figure["layout"], 1.35 if presenting else 1.12)}
    height = "max(400px, 100vh - 160px)" if presenting else "clamp(400px, 100vh - 290px, 640px)"
    chart(figure, "lesson", height, label=lesson.title, view=(number, *values.values()))
