-- Renders a document as a self-contained HTML page, or its first figure as an SVG file.
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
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
p,ul{margin:.4rem 0;max-width:48rem}
code{display:inline-block}
code,pre{font-family:ui-monospace,monospace;font-size:.92em}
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
.words{text-align:left}
pre{margin:.4rem 0;padding:.5rem .8rem;white-space:pre-wrap;border-radius:4px}
dl{display:grid;grid-template-columns:fit-content(40%) 1fr;gap:.15rem 1.2rem;margin:.4rem 0}
dd{margin:0}
]]

local COLOURS = [[
body{background:$paper;color:$ink}
.callout,pre{background:$panel}
.callout>*{color:$ink}
.callout pre{background:$paper}
td{border-color:$rule}
th,dt,footer{color:$muted}
]]

-- Should any text ever get past the escaping, the browser still runs and fetches nothing.
local POLICY = "default-src 'none'; style-src 'unsafe-inline'"

---A whole page.
---@param title string
---@param content table nodes and lists of them
---@return string
local function shell(title, content)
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

local TONE_COLOURS = { bad = 2, good = 3 }

---Each gives the markup of one kind of block, whose headings are of the given level.
---@type table<string, fun(block: any, level: integer): table>
local RENDER = {}

---@param blocks parlab.Block[]
---@param level integer
---@return table
local function render_all(blocks, level)
  return tables.map(blocks, function(block)
    return RENDER[block.kind](block, level)
  end)
end

function RENDER.paragraph(block)
  return tag("p", { class = block.small and "muted", block.lead, block.text })
end

function RENDER.output(block)
  local nodes = {}
  for i, line in ipairs(block.lines) do
    nodes[i] = { i > 1 and markup.trusted("\n"), line }
  end
  return tag("pre", nodes)
end

function RENDER.terms(block)
  local nodes = tables.map(block.rows, function(row)
    return { tag("dt", { row[1] }), tag("dd", { table.concat(row, ": ", 2) }) }
  end)
  return tag("dl", nodes)
end

---@param content parlab.Node
---@return parlab.Node
local function scrolling(content)
  return tag("div", { class = "scroll", tabindex = 0, content })
end

function RENDER.table(block, level)
  local left, rows = block.left or {}, {}
  local is_marked = table.concat(block.marks or {}) ~= ""
  local function draw_row(name, row, mark)
    local nodes = {}
    for c, cell in ipairs(row) do
      nodes[c] = tag(name, { class = left[c] and "words", cell })
    end
    return tag("tr", { nodes, is_marked and tag(name, { mark }) })
  end
  for r, row in ipairs(block.rows) do
    rows[r] = draw_row("td", row, is_marked and block.marks[r])
  end
  local head = block.heads and tag("thead", { draw_row("th", block.heads) })
  return {
    scrolling(tag("table", { head, tag("tbody", rows) })),
    render_all(block.footnotes or {}, level),
  }
end

-- A command of ours in backticks, and an option such as -j8.
local CODE = { "()`(parlab [^`]*)`()", "%f[%S]()(%-%-?%a[%w-]*)()" }

---Sets those as code, which a browser does not break at a hyphen.
---@param words string
---@param first_pattern? integer
---@return table
local function with_code(words, first_pattern)
  local pattern, nodes, at = first_pattern or 1, {}, 1
  if not CODE[pattern] then
    return { words }
  end
  for start, code, after in words:gmatch(CODE[pattern]) do
    table.insert(nodes, { with_code(words:sub(at, start - 1), pattern + 1), tag("code", { code }) })
    at = after
  end
  return { nodes, with_code(words:sub(at), pattern + 1) }
end

function RENDER.verdict(block)
  local function paragraph(words)
    return words and words ~= "" and tag("p", with_code(words))
  end
  local lines = text.words(block.advice or "", "[^\n]+")
  local advice, source = table.remove(lines, 1), block.source
  local items = tables.map(lines, function(line)
    return tag("li", with_code(line))
  end)
  return tag("div", {
    class = "callout " .. palette.class(TONE_COLOURS[block.tone]),
    paragraph(block.headline),
    source and tag("pre", { ("%d│ %s"):format(source.line, source.code) }),
    paragraph(block.evidence),
    paragraph(advice),
    items[1] and tag("ul", items),
  })
end

function RENDER.section(block, level)
  if not block.heading then
    return render_all(block, level)
  end
  return tag("section", { tag("h" .. level, { block.heading }), render_all(block, level + 1) })
end

---Takes out of the document what a page shows first.
---@param document table
---@return parlab.Block[] verdicts each followed by its prominent blocks
---@return parlab.Drawing[] drawings
---@return parlab.Block[] rest
local function arrange(document)
  local verdicts, drawings, prominent = {}, {}, {}
  local function add_prominent()
    tables.append(verdicts, prominent)
    prominent = {}
  end
  local function sift(blocks)
    local kept = { kind = "section", heading = blocks.heading }
    for _, block in ipairs(blocks) do
      if block.kind == "verdict" then
        table.insert(verdicts, block)
        add_prominent()
      elseif block.kind == "figure" then
        table.insert(drawings, block.drawer.svg(block.data))
      elseif block.prominent then
        table.insert(prominent, block)
      elseif block.kind == "section" then
        table.insert(kept, sift(block))
      else
        if block.footnotes then
          block.footnotes = sift(block.footnotes) or {}
        end
        table.insert(kept, block)
      end
    end
    return kept[1] and kept
  end
  local rest = sift(document) or {}
  add_prominent()
  return verdicts, drawings, rest
end

---Wide drawings get a row each. The others stand side by side, unless the screen is narrow.
---@param drawings parlab.Drawing[]
---@return table
local function gallery(drawings)
  local wide, narrow = {}, {}
  for _, drawing in ipairs(drawings) do
    if drawing.width then
      table.insert(wide, scrolling(svg.frame(drawing)))
    else
      table.insert(narrow, svg.frame(drawing))
    end
  end
  return { wide, narrow[1] and tag("div", { class = "gallery", narrow }) }
end

---@param document table with its choices made
---@return string
function page.render(document)
  local verdicts, drawings, rest = arrange(document)
  return shell(document.title, {
    document.subtitle and tag("p", { class = "muted", document.subtitle }),
    render_all(verdicts, 2),
    gallery(drawings),
    render_all(rest, 2),
  })
end

---The first figure, as the contents of an SVG file.
---@param document table with its choices made
---@param title? string
---@return string
function page.render_figure(document, title)
  local _, drawings = arrange(document)
  drawings[1].title = title or drawings[1].title
  return svg.document(drawings[1])
end

return page
