-- Pages of help as text, 80 columns wide.
local index = require "parlab.help.index"
local manual = require "parlab.help.manual"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local terminal = {}

local COLUMNS, INDENT, WIDEST_TYPE, MOST_HITS = 80, "  ", 18, 5

---@param type string
---@return string
local function short(type)
  return (type:gsub("parlab%.", ""))
end

---@param heading? string
---@param lines string[]
---@return string
local function section(heading, lines)
  return lines[1] and (heading and heading .. "\n" or "") .. table.concat(lines, "\n") or ""
end

---@param sections string[]
---@return string
local function join(sections)
  local filled = tables.filter(sections, function(one)
    return one ~= ""
  end)
  return table.concat(filled, "\n\n")
end

---@param prose string
---@return string
local function paragraphs(prose)
  return (prose:gsub("[^\n]+", function(paragraph)
    return text.wrap(paragraph, INDENT)
  end))
end

---@param words string
---@param width integer
---@return string
local function pad(words, width)
  return words .. (" "):rep(width - text.width(words))
end

---Names, types and remarks in columns. A long type pushes its remark to the next line.
---@param values parlab.DocValue[]
---@return string[] lines
local function tabulate(values)
  local name_width, type_width, lines = 0, 0, {}
  for _, value in ipairs(values) do
    local width = #short(value.type)
    name_width = math.max(name_width, value.name ~= "" and #value.name + 2 or 0)
    type_width = math.max(type_width, width <= WIDEST_TYPE and width + 2 or 0)
  end
  for _, value in ipairs(values) do
    local lead, type = INDENT .. pad(value.name, name_width), short(value.type)
    if value.about == "" or #type > WIDEST_TYPE then
      lines[#lines + 1] = text.wrap(#lead + #type > COLUMNS and type:gsub("|", " | ") or type, lead)
      lead, type = (" "):rep(#lead), ""
    end
    if value.about ~= "" then
      lines[#lines + 1] = text.wrap(value.about, lead .. pad(type, math.max(type_width, 2)))
    end
  end
  return lines
end

---Pages in a list, each with the first sentence of its meaning.
---@param pages parlab.Page[]
---@param prefix? string to leave out of their names
---@return string[] lines
local function summaries(pages, prefix)
  local skipped, width, lines = #(prefix or ""), 0, {}
  for _, page in ipairs(pages) do
    width = math.max(width, #page.name - skipped + 2)
  end
  for i, page in ipairs(pages) do
    local name, sentence = INDENT .. page.name:sub(skipped + 1), page.prose:match("^.-%.%f[%s\0]")
    lines[i] = page.prose == "" and name
      or text.wrap(sentence or page.prose:match("[^\n]*"), pad(name, #INDENT + width))
  end
  return lines
end

---The fields of the tables among these values, and what their aliases stand for.
---@param values parlab.DocValue[]
---@return string
local function explain_types(values)
  local sections, seen = {}, {}
  for _, value in ipairs(values) do
    for class in index.classes_in(value.type) do
      local page = index.get().by_class[class]
      if not seen[class] and not page.members[1] then
        local rows = page.type and { { name = "", type = page.type, about = "" } } or page.fields
        table.insert(sections, section(short(class), tabulate(rows or {})))
      end
      seen[class] = true
    end
  end
  return join(sections)
end

---@param page parlab.Page
---@return string
local function describe_function(page)
  local doc = page.doc --[[@as parlab.Doc]]
  return join {
    index.signature(page) .. "\n" .. paragraphs(page.prose),
    section("Parameters", tabulate(doc.params)),
    explain_types(doc.params),
    section("Returns", tabulate(doc.returns)),
    explain_types(doc.returns),
    section("Example", { doc.example and (doc.example:gsub("[^\n]+", INDENT .. "%0")) }),
  }
end

---@param page parlab.Page
---@return string
local function describe_type(page)
  local title = page.topic and ("%s (%s)"):format(page.name, page.class) or page.name
  return join {
    section(nil, { title, page.prose ~= "" and paragraphs(page.prose) or nil }),
    section("Stands for", tabulate { page.type and { name = "", type = page.type, about = "" } }),
    section("Fields", tabulate(page.fields)),
    section("Methods", summaries(page.members)),
  }
end

---@return string
local function contents()
  local modules, objects = {}, {}
  for _, page in ipairs(index.get().topics) do
    if page.class and page.members[1] then
      table.insert(objects, page.name)
    elseif not page.class and page.name ~= "pl" then
      table.insert(modules, page)
    end
  end
  return join {
    section("Modules", summaries(modules)),
    section("Objects", { text.wrap(table.concat(objects, ", "), INDENT) }),
    'For more: pl.help(pl.laws), pl.help "study", pl.help "manual", or any words to\n'
      .. 'search for, as in pl.help "false sharing"',
  }
end

---@param page parlab.Page
---@return string
function terminal.page(page)
  if page.doc then
    return describe_function(page)
  elseif page.class then
    return describe_type(page)
  end
  local is_root = page.name == "pl"
  return join {
    page.name .. "\n" .. paragraphs(page.prose),
    section("Functions", summaries(page.members, not is_root and page.name .. "." or nil)),
    is_root and contents() or "",
  }
end

---@param heading string
---@param pages parlab.Page[]
---@return string
function terminal.list(heading, pages)
  return section(heading, summaries(pages))
end

---@param heading string
---@param hits parlab.SearchHit[]
---@return string
local function list_hits(heading, hits)
  local lines = {}
  for i = 1, math.min(#hits, MOST_HITS) do
    table.insert(lines, INDENT .. hits[i].name)
    lines[#lines + 1] = hits[i].excerpt ~= "" and text.wrap(hits[i].excerpt, INDENT:rep(3)) or nil
  end
  if #hits > MOST_HITS then
    local others = tables.pluck(table.move(hits, MOST_HITS + 1, #hits, 1, {}), "name")
    table.insert(lines, text.wrap("Also " .. text.list_some(others, MOST_HITS, tostring), INDENT))
  end
  return section(heading, lines)
end

---@param in_api parlab.SearchHit[]
---@param in_manual parlab.SearchHit[]
---@return string
function terminal.hits(in_api, in_manual)
  return join {
    "Nothing has that name, but these mention it.",
    list_hits("In the library", in_api),
    list_hits("In the manual", in_manual),
    ('To read one: pl.help "%s"'):format((in_manual[1] or in_api[1]).name),
  }
end

---A table is too wide for a terminal, so each row is its first cell with the others below it.
---@param row parlab.ManualBlock
---@return string
local function describe_row(row)
  local lines = { text.wrap(row.cells[1], INDENT) }
  for i = 2, #row.cells do
    local label = #row.cells > 2 and (row.headings[i] or "") .. ": " or ""
    if row.cells[i] ~= "" then
      table.insert(lines, text.wrap(label .. row.cells[i], INDENT:rep(3)))
    end
  end
  return table.concat(lines, "\n")
end

---@param block parlab.ManualBlock
---@return string
local function describe_block(block)
  if block.kind == "code" then
    return (block.text:gsub("[^\n]+", INDENT:rep(2) .. "%0"))
  elseif block.kind == "row" then
    return describe_row(block)
  end
  return text.wrap(block.text, block.kind == "item" and INDENT .. "- " or INDENT)
end

---@param accepts fun(part: parlab.ManualSection): boolean
---@return string[] lines
local function list_sections(accepts)
  return summaries(tables.map(tables.filter(manual.sections(), accepts), function(part)
    return { name = part.name, prose = part.name == part.file and part.title or "" }
  end))
end

---A page's opening is followed by the names of its sections.
---@param shown parlab.ManualSection
---@return string
function terminal.manual_section(shown)
  local parts, previous = { ("%s (%s)"):format(shown.title, shown.name) }, nil
  for _, block in ipairs(shown.blocks) do
    local is_in_list = block.kind == previous and (previous == "row" or previous == "item")
    table.insert(parts, (is_in_list and "" or "\n") .. describe_block(block))
    previous = block.kind
  end
  local further = list_sections(function(part)
    return part.file == shown.name and part ~= shown
  end)
  return join { table.concat(parts, "\n"), section("Sections", further) }
end

---@return string
function terminal.manual_contents()
  local pages = list_sections(function(part)
    return part.name == part.file
  end)
  return join { section("The manual", pages), 'To read one: pl.help "tutorial.md"' }
end

return terminal
