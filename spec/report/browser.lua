-- Opens a page in headless Chromium, moves the pointer over each chart, and
-- tells what a reader would have seen.
local json = require "dkjson"
local support = require "spec.support"

local browser = {}

local found = support.run("sh", "-c", "command -v chromium")
browser.path = found:match "[^\n]+"

local CATCH_ERRORS = [[<script>
const errors = [];
onerror = (message) => errors.push(message);
</script>]]

local LOOK = [[<script>
const all = (selector, node = document) => [...node.querySelectorAll(selector)];
const charts = {};
for (const plot of all(".plot")) {
  const box = plot.getBoundingClientRect();
  const [clientX, clientY] = [box.right - 0.01, box.top + 1];
  plot.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
  const labels = all(".ticks.left span", plot)
    .map((label) => label.getBoundingClientRect()).filter((at) => at.width);
  charts[plot.parentNode.querySelector("h3").textContent] = {
    drawn: all("path:not(.grid, .zero)", plot).some((p) => p.getTotalLength()),
    crowded: labels.some((at, i) => i > 0 && at.left < labels[i - 1].right),
    hover: document.querySelector(".tip")?.innerText,
  };
  plot.dispatchEvent(new PointerEvent("pointerleave"));
}
const root = document.documentElement;
const seen = { charts, errors, text: document.body.innerText,
  overflows: root.scrollWidth > root.clientWidth, images: all("img").length };
document.body.textContent = `SEEN:${encodeURIComponent(JSON.stringify(seen))}`;
</script>]]

local FLAGS = "--headless --disable-gpu --disable-quic --no-first-run "
  .. "--disable-background-networking --disable-component-update "
  .. "--disable-sync --dump-dom"

function browser.look(path, width)
  local folder <close> = support.scratch()
  local head, body = support.read(path):match "^(.-</head>)(.*)</body>"
  support.write(folder "page.html", head .. CATCH_ERRORS .. body .. LOOK)
  local command = { browser.path, "file://" .. folder "page.html" }
  local flags = FLAGS
    .. (" --window-size=%d,900 --user-data-dir=%s"):format(width, folder "user")
    .. (support.run("id", "-u") == "0\n" and " --no-sandbox" or "")
  for flag in flags:gmatch "%S+" do
    command[#command + 1] = flag
  end
  local page, errors = support.run(table.unpack(command))
  local seen = assert(page:match "<body>SEEN:([^<%s]+)", errors)
  return json.decode((seen:gsub("%%(%x%x)", function(hex)
    return string.char(tonumber(hex, 16))
  end)))
end

return browser
