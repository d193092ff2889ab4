// Whether each fix held: the weekly rate of its failure, with a mark where the fix landed.

import { count, dateAxis, fillList, make, part } from "./dom.js";
import { entryLink, log, withLinks } from "./log.js";

/** @typedef {import("./log.js").Effect} Effect */

const FIRST_EFFECTS = 3;
const WEEK = 7 * 24 * 60 * 60 * 1000;

export function drawEffects() {
  const { effects } = log.audit;
  part("held").hidden = effects.length === 0;
  fillList(part("effects"), part("more-effects"), [...effects].reverse(), FIRST_EFFECTS, effectRow);
}

/** @param {Effect} effect */
function effectRow(effect) {
  const summary = make("p", {}, ...withLinks(`${effect.summary}.`));
  const words = make("div", {}, entryLink(effect.entry), summary);
  return make("li", { class: "effect" }, words, rateChart(effect));
}

/** @param {Effect} effect */
function rateChart({ weeks, fixed_at: fixedAt }) {
  const [width, height] = [420, 120];
  const [left, right, top, foot] = [40, width - 6, 16, height - 22];
  const bars = Object.entries(weeks).map(([monday, { failed, conversations }]) => {
    const said = `Week of ${monday}: ${failed} of ${count(conversations, "conversation")}`;
    return { time: Date.parse(monday), percent: (100 * failed) / conversations, said };
  });
  const fixed = Date.parse(fixedAt);
  const start = Math.min(fixed, bars[0].time);
  const end = Math.max(fixed, bars[bars.length - 1].time + WEEK);
  const most = Math.max(10, ...bars.map(({ percent }) => 10 * Math.ceil(percent / 10)));
  const x = (time = 0) => left + ((right - left) * (time - start)) / (end - start);
  const y = (percent = 0) => foot - ((foot - top) * percent) / most;
  const label = bars.map(({ said }) => said).join(". ");
  const chart = make("svg:svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  for (const percent of [0, most]) {
    chart.append(make("svg:line", { x1: left, x2: right, y1: y(percent), y2: y(percent) }));
    chart.append(make("svg:text", { x: left - 6, y: y(percent) + 4, "text-anchor": "end" }, `${percent}%`));
  }
  for (const { time, percent, said } of bars) {
    // A week without the failure keeps a sliver, which tells it from one without conversations.
    const tall = Math.max(2, foot - y(percent));
    const place = { x: x(time), y: foot - tall, width: 0.9 * (x(time + WEEK) - x(time)), height: tall };
    chart.append(make("svg:rect", { class: "bars", ...place }, make("svg:title", {}, said)));
  }
  chart.append(make("svg:line", { class: "fix", x1: x(fixed), x2: x(fixed), y1: top - 4, y2: foot }));
  chart.append(make("svg:text", { x: x(fixed), y: top - 6, "text-anchor": "middle" }, "fix"));
  chart.append(...dateAxis(start, end, x, height - 4));
  return chart;
}
