// Draws daily counts as grouped bars.
import { having } from "./elements.js";

const [HEIGHT, LEFT, TOP, BOTTOM] = [170, 40, 8, 148];
const DATE_WIDTH = 42;

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => SVGElement} */
export function draw(tag, attributes, ...children) {
  const node = having(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  node.append(...children);
  return node;
}

/**
 * It is drawn at the width that it will have, so that its labels stay legible on a phone.
 * @type {(dates: string[], all: Series[], width: number) => SVGElement}
 */
export function chart(dates, all, width) {
  const most = Math.max(4, ...all.flatMap((series) => series.users));
  const magnitude = 10 ** Math.floor(Math.log10(most / 4));
  const step = Math.ceil(most / 4 / magnitude) * magnitude;
  const y = (/** @type {number} */ users) => BOTTOM - ((BOTTOM - TOP) * users) / (4 * step);
  const day = Math.max(1, width - LEFT - 8) / dates.length;
  const bar = (day * 0.84) / all.length;
  const labelEvery = Math.ceil(DATE_WIDTH / day);
  const grid = [0, 1, 2, 3, 4].flatMap((i) => {
    const label = (i * step).toLocaleString("en", { notation: "compact" });
    return [
      draw("line", { x1: LEFT, x2: width, y1: y(i * step), y2: y(i * step) }),
      draw("text", { x: LEFT - 6, y: y(i * step) + 4, "text-anchor": "end" }, label),
    ];
  });
  const labels = dates
    .map((date, i) =>
      draw("text", { x: LEFT + (i + 0.5) * day, y: HEIGHT - 6, "text-anchor": "middle" }, date.slice(5)),
    )
    .filter((_, i) => (dates.length - 1 - i) % labelEvery === 0);
  const bars = all.flatMap(({ users, colour }, j) =>
    users.map((number, i) => {
      const x = LEFT + (i + 0.08) * day + j * bar;
      return draw("rect", { x, y: y(number), width: bar * 0.9, height: BOTTOM - y(number), class: colour });
    }),
  );
  const description = "Users by day. The table below has the figures.";
  return draw(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description },
    ...grid,
    ...labels,
    ...bars,
  );
}
