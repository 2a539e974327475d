-- The script of every page: values under the pointer. Charts are complete
-- without it. It reads the tabbed lines that kbp.report.plot writes.
return [[
function make(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}
const tip = make("div", "tip"), cursor = make("div", "cursor");
const entry = (name, value) =>
  make("p", "", make("span", "", ...name), make("b", "", value));
const pick = (items, share) =>
  Math.max(0, Math.min(items.length - 1, Math.floor(share * items.length)));

function nearestReading(plot, rows, across) {
  const gap = (row) => Math.abs(row[0] - across);
  const [place, heading, ...values] =
    rows.reduce((best, row) => (gap(row) < gap(best) ? row : best));
  const keys = plot.parentNode.querySelectorAll(".legend li");
  cursor.style.left = 100 * place + "%";
  plot.append(cursor);
  return [heading, ...values.map((value, i) =>
    entry(keys[i] ? keys[i].cloneNode(true).childNodes : ["Share"], value))];
}

function cellUnder([headings, ...rows], across, down) {
  const column = pick(headings, across), row = rows[pick(rows, down)];
  return [headings[column], entry([ row[0] ], row[column + 1])];
}

function placeTip({ clientX: x, clientY: y }) {
  const { offsetWidth: width, offsetHeight: height } = tip;
  const room = document.documentElement.clientWidth - x - 16;
  tip.style.left = Math.max(4, width < room ? x + 12 : x - 12 - width) + "px";
  tip.style.top = (y > height + 16 ? y - 12 - height : y + 16) + "px";
}

function hide() {
  tip.remove();
  cursor.remove();
}

for (const plot of document.querySelectorAll(".plot")) {
  const { readings, cells } = plot.dataset;
  if (!readings && !cells) continue;
  const rows = (readings || cells).split("\n").map((row) => row.split("\t"));
  plot.onpointermove = plot.onpointerdown = (event) => {
    const box = plot.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    const down = (event.clientY - box.top) / box.height;
    tip.replaceChildren(...(readings
      ? nearestReading(plot, rows, across) : cellUnder(rows, across, down)));
    document.body.append(tip);
    placeTip(event);
  };
  plot.onpointerleave = (event) => event.pointerType === "touch" || hide();
}
addEventListener("scroll", hide);
]]
