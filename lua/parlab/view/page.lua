-- The shell of a self-contained HTML page, and the blocks that go in it.
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local version = require("parlab.core").version

local tag = markup.tag

local page = {}

local LAYOUT = [[
:root{color-scheme:light dark}
body{font:16px/1.5 system-ui,sans-serif;max-width:66rem;margin:0 auto;padding:1.5rem 1rem;
 overflow-wrap:anywhere}
h1{font-size:1.7rem;line-height:1.25;margin:0}
h2{font-size:1.25rem;margin:2.2rem 0 .5rem}
h3{font-size:1rem;margin:1.5rem 0 .4rem}
p{margin:.4rem 0;max-width:48rem}
p.muted,footer{font-size:.9rem}
footer{margin-top:2.5rem}
.callout{margin:1rem 0;padding:.6rem 1rem;border-left:4px solid;border-radius:4px}
.callout p:first-child{font-size:1.15rem;font-weight:600}
.gallery{display:grid;gap:1rem 2rem;margin:1.5rem 0;align-items:start;
 grid-template-columns:repeat(auto-fill,minmax(min(23rem,100%),1fr))}
.gallery svg{width:100%;max-width:36rem;height:auto;break-inside:avoid}
.scroll{overflow-x:auto}
.scroll+.scroll{margin-top:1.2rem}
.scroll>svg{width:100%;min-width:44rem;height:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;font-size:.95rem}
th,td{padding:.2rem .7rem;text-align:right;white-space:nowrap;border-bottom:1px solid}
.named th:first-child,.named td:first-child{text-align:left}
pre{margin:.4rem 0;padding:.5rem .8rem;white-space:pre-wrap;border-radius:4px}
dl{display:grid;grid-template-columns:fit-content(40%) 1fr;gap:.15rem 1.2rem;margin:.4rem 0}
dd{margin:0}
]]

local COLOURS = [[
body{background:$paper;color:$ink}
.callout,pre{background:$panel}
.callout p{color:$ink}
td{border-color:$rule}
th,dt,footer{color:$muted}
]]

-- Should any text ever get past the escaping, the browser still runs and fetches nothing.
local POLICY = "default-src 'none'; style-src 'unsafe-inline'"

---A whole page.
---@param title string
---@param content table nodes and lists of them
---@return string
function page.document(title, content)
  return "<!DOCTYPE html>\n"
    .. tag("html", {
      lang = "en",
      tag("head", {
        tag("meta", { charset = "utf-8" }),
        tag("meta", { name = "viewport", content = "width=device-width, initial-scale=1" }),
        tag("meta", { ["http-equiv"] = "Content-Security-Policy", content = POLICY }),
        tag("title", { title }),
        tag("style", { markup.trusted(LAYOUT .. palette.css(COLOURS .. svg.RULES)) }),
      }),
      tag("body", {
        tag("main", { tag("h1", { title }), content }),
        tag("footer", { "Written by parlab " .. version .. "." }),
      }),
    }).source
end

---A box that stands out: a headline, then paragraphs.
---@param colour? integer of its edge
---@param headline string
---@param ... string|false|nil
---@return parlab.Node
function page.callout(colour, headline, ...)
  local paragraphs = table.pack(headline, ...)
  for i = 1, paragraphs.n do
    paragraphs[i] = paragraphs[i] and paragraphs[i] ~= "" and tag("p", { paragraphs[i] })
  end
  return tag("div", { class = "callout " .. palette.class(colour), paragraphs })
end

---Small print.
---@param words string
---@return parlab.Node
function page.remark(words)
  return tag("p", { class = "muted", words })
end

---Drawings side by side, or one above the other on a narrow screen.
---@param drawings parlab.Drawing[]
---@return parlab.Node
function page.gallery(drawings)
  local nodes = {}
  for i, drawing in ipairs(drawings) do
    nodes[i] = svg.inline(drawing)
  end
  return tag("div", { class = "gallery", nodes })
end

---@param cells string[][] the heads, then the rows
---@param named? boolean the first column holds names, not figures
---@return parlab.Node
function page.table(cells, named)
  local rows = {}
  for r, row in ipairs(cells) do
    local nodes = {}
    for c, cell in ipairs(row) do
      nodes[c] = tag(r == 1 and "th" or "td", { cell })
    end
    rows[r] = tag("tr", nodes)
  end
  local head = table.remove(rows, 1)
  return tag("div", {
    class = "scroll",
    tabindex = 0,
    tag("table", { class = named and "named" or nil, tag("thead", { head }), tag("tbody", rows) }),
  })
end

---@param terms { [1]: string, [2]: string }[] each a name and its value
---@return parlab.Node
function page.terms(terms)
  local nodes = {}
  for i, term in ipairs(terms) do
    nodes[i] = { tag("dt", { term[1] }), tag("dd", { term[2] }) }
  end
  return tag("dl", nodes)
end

---Lines of a program's output.
---@param lines string[]
---@return parlab.Node
function page.output(lines)
  local nodes = {}
  for i, line in ipairs(lines) do
    nodes[i] = { i > 1 and markup.trusted("\n"), line }
  end
  return tag("pre", nodes)
end

return page
