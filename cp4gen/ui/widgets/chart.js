// Draws a figure with Plotly.react into a div that outlives reruns, and keeps the viewer's zoom and camera.

const VIEW = /^([xy]axis\d*)\.range(\[[01]\])?$/;
const CAMERA = /^scene\d*\.camera$/;

function loadPlotly(path) {
  window.cp4genPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    // Pages are one level below the app's root, so a relative address also works under a base path.
    script.src = new URL(path, document.baseURI);
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return window.cp4genPlotly;
}

const scenesOf = (layout) => Object.keys(layout).filter((name) => /^scene\d*$/.test(name));

function remember(plot, change) {
  for (const [key, value] of Object.entries(change)) {
    const axis = key.match(VIEW)?.[1];
    if (axis) plot.cpView[axis] = [...plot.layout[axis].range];
    else if (key.endsWith(".autorange")) delete plot.cpView[key.split(".")[0]];
    // Frames redraw from plot.layout, which Plotly stops updating once the figure has been replaced.
    else if (CAMERA.test(key)) plot.cpView.camera = plot.layout[key.split(".")[0]].camera = value;
  }
}

function restore(layout, view) {
  for (const [name, range] of Object.entries(view)) {
    if (name === "camera") for (const scene of scenesOf(layout)) layout[scene].camera = range;
    else layout[name] = { ...layout[name], range: [...range], autorange: false };
  }
}

// Panels that are compared turn together.
function follow(Plotly, plot, change) {
  const moved = Object.keys(change).find((key) => CAMERA.test(key));
  if (!moved || plot.cpFollowing) return;
  const others = scenesOf(plot.layout).filter((scene) => `${scene}.camera` !== moved);
  if (!others.length) return;
  plot.cpFollowing = true;
  const update = Object.fromEntries(others.map((scene) => [`${scene}.camera`, change[moved]]));
  Plotly.relayout(plot, update).finally(() => (plot.cpFollowing = false));
}

function listen(Plotly, plot) {
  plot.on("plotly_relayout", (change) => {
    remember(plot, change);
    follow(Plotly, plot, change);
  });
  plot.on("plotly_doubleclick", () => {
    plot.cpView = {};
    setTimeout(() => draw(Plotly, plot));
  });
  plot.on("plotly_click", ({ points }) => plot.cpClick?.(points[0]));
  plot.on("plotly_sliderchange", ({ slider }) => (plot.cpStep = slider.active));
  const observer = new ResizeObserver(() => {
    if (!plot.isConnected) {
      observer.disconnect();
      Plotly.purge(plot); // browsers allow only a few WebGL contexts
    } else if (plot.clientWidth && Math.abs(plot.clientWidth - plot.layout.width) > 1) {
      draw(Plotly, plot);
    }
  });
  observer.observe(plot);
}

async function draw(Plotly, plot) {
  const text = plot.cpText;
  const figure = JSON.parse(text);
  Object.assign(figure.layout, { width: plot.clientWidth || undefined, height: plot.clientHeight || undefined });
  restore(figure.layout, plot.cpView);
  const first = !plot.on;
  await Plotly.react(plot, { ...figure, config: plot.cpConfig });
  if (first) listen(Plotly, plot);
  // A figure with frames stays on the one that the viewer chose.
  const slider = figure.layout.sliders?.[0];
  const step = slider?.steps[plot.cpStep];
  if (step) await Plotly.animate(plot, ...step.args);
  plot.dataset.drawn = Number(plot.dataset.drawn ?? 0) + 1;
  plot.cpDrawnText = text;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const library = loadPlotly(data.library);
  if (!data.figure) return;
  let plot = parentElement.querySelector(".cp-chart");
  if (!plot) {
    plot = parentElement.appendChild(document.createElement("div"));
    plot.className = "cp-chart";
    plot.setAttribute("role", "figure");
  }
  plot.style.height = data.height;
  plot.dataset.name = data.name;
  plot.setAttribute("aria-label", data.label);
  plot.cpClick = data.clicks ? ({ x, y, customdata }) => setTriggerValue("point", [customdata ?? x, y]) : null;
  plot.classList.toggle("cp-clicks", data.clicks);
  if (plot.cpViewName !== data.view) Object.assign(plot, { cpView: {}, cpViewName: data.view });
  if (plot.cpStart !== data.start) Object.assign(plot, { cpStep: undefined, cpStart: data.start });

  const style = getComputedStyle(plot);
  let text = data.figure;
  for (const [written, variable] of data.colours) {
    text = text.replaceAll(`"${written}"`, JSON.stringify(style.getPropertyValue(variable).trim() || written));
  }
  if (text === plot.cpText && data.height === plot.cpHeight) return;
  Object.assign(plot, { cpText: text, cpHeight: data.height, cpConfig: data.config });
  // One draw at a time; whichever runs takes the newest figure.
  plot.cpQueue = Promise.all([library, plot.cpQueue])
    .then(([Plotly]) => plot.isConnected && plot.cpText === text && draw(Plotly, plot))
    .catch(console.error);
}
