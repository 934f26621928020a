-- The pages of docs/ as sections of plain text. `make install` copies them to help/pages.
local core = require "parlab.core"
local files = require "parlab.base.files"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---A paragraph, an item of a list, a row of a table, or a listing.
---@class parlab.ManualBlock
---@field kind "paragraph"|"item"|"row"|"code"
---@field text string without markup
---@field cells? string[] of a row
---@field headings? string[] of a row's table

---@class parlab.ManualSection
---@field name string such as "tracing.md#limits"; a page's opening has the file's name
---@field file string
---@field title string
---@field blocks parlab.ManualBlock[]

local manual = {}

-- Help has the reference at first hand, and the changelog tells of behaviour that is gone.
local LEFT_OUT = text.set "reference.md changelog.md"

---The anchor of a heading, by GitHub's rule.
---@param heading string
---@return string
function manual.anchor(heading)
  return "#" .. heading:lower():gsub("[^%w_ -]", ""):gsub(" ", "-")
end

---@param markdown string
---@return string
local function plain(markdown)
  local words = markdown:gsub("!?%[([^][]*)%]%([^ )]*%)", "%1"):gsub("%*%*(%w.-)%*%*", "%1")
  return words:match("^%s*(.-)%s*$")
end

---@param line string
---@return string[]
local function cells_of(line)
  local cells = {}
  for cell in line:gsub("\\|", "\0"):gsub("|?%s*$", "|", 1):gmatch("(.-)|", 2) do
    table.insert(cells, (plain(cell):gsub("\0", "|")))
  end
  return cells
end

---@param blocks parlab.ManualBlock[]
---@param lines string[] that no blank line parts
local function add_blocks(blocks, lines)
  if lines[1]:find("^|") then
    local headings = cells_of(lines[1])
    for i = 3, #lines do
      local cells = cells_of(lines[i])
      local row = (cells[1] or "") .. ": " .. table.concat(cells, "; ", 2)
      table.insert(blocks, { kind = "row", text = row, cells = cells, headings = headings })
    end
    return
  end
  local joined = "\n" .. table.concat(lines, "\n")
  local marked = joined:gsub("\n(%d+%. )", "\0%1"):gsub("\n%- ", "\0")
  for mark, words in marked:gmatch("(\0?)([^\0]+)") do
    local kind = mark == "" and "paragraph" or "item"
    table.insert(blocks, { kind = kind, text = plain((words:gsub("%s+", " "))) })
  end
end

---@param file string
---@param markdown string
---@return parlab.ManualSection[]
function manual.parse(file, markdown)
  local sections = { { name = file, file = file, title = file, blocks = {} } }
  local lines, is_code = {}, false
  for line in (markdown .. "\n\n"):gmatch("(.-)\n") do
    local blocks, is_fence = sections[#sections].blocks, line:find("^%s*```")
    local level, title = line:match("^(#+) (.*)")
    if not is_fence and (is_code or line:find("%S") and not title) then
      table.insert(lines, line)
    elseif is_code then
      table.insert(blocks, { kind = "code", text = table.concat(lines, "\n") })
      lines, is_code = {}, false
    else
      if lines[1] then
        add_blocks(blocks, lines)
      end
      lines, is_code = {}, is_fence ~= nil
      if level == "#" then
        sections[1].title = plain(title)
      elseif title then
        local name = file .. manual.anchor(plain(title))
        table.insert(sections, { name = name, file = file, title = plain(title), blocks = {} })
      end
    end
  end
  return sections
end

---@return parlab.ManualSection[]
local function read()
  local here = package.searchpath("parlab.help.manual", package.path):match("^(.*)manual%.lua$")
  local folder = here .. (core.text.list_folder(here .. "pages") and "pages" or "../../../docs")
  local names, sections = core.text.list_folder(folder) or {}, {}
  table.sort(names)
  for _, file in ipairs(names) do
    if text.extension(file) == "md" and not LEFT_OUT[file] then
      tables.append(sections, manual.parse(file, files.read(folder .. "/" .. file) or ""))
    end
  end
  return sections
end

local sections

---All of them, page by page.
---@return parlab.ManualSection[]
function manual.sections()
  sections = sections or read()
  return sections
end

---@param name string of a section; ".md" may be left out
---@return parlab.ManualSection?
function manual.find(name)
  local wanted = name:lower():gsub("%.md%f[#\0]", "")
  return tables.find(manual.sections(), function(section)
    return section.name:lower():gsub("%.md", "", 1) == wanted
  end)
end

return manual
