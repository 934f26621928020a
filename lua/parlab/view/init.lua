-- Documents: what a subject has to say, as plain data, which terminal.lua and page.lua render.
--
--   local document = {
--     title = "solver",
--     subtitle = "strong scaling",
--     view.section("Measurements", { view.tabulate(rows, columns), "A string is a paragraph." }),
--     view.figure(chart, plot),
--     view.verdict { headline = "It scales well.", tone = "good" },
--     view.detail(view.section("Machine", { view.terms(terms) })),
--   }
--   print(view.text(document))    view.write("solver.html", document)
--
-- A list of blocks may have gaps (nil or false), further lists, and functions that give any of
-- these. A section without blocks is left out. All text is raw: the renderers make it safe.
--
-- The terminal keeps the document's order, wraps at 80 columns and thins long tables. The page has
-- every row, and puts the verdicts first, then the figures, then the rest. Where a page has room
-- for more than a terminal, use `view.detail` or `view.either`.
local core = require "parlab.core"
local tables = require "parlab.base.tables"
local terminal = require "parlab.view.terminal"
local text = require "parlab.base.text"

local view = {}

---A block, a string, a list of content, a function that gives content, or nothing.
---@alias parlab.Content any

---@class parlab.Document
---@field title? parlab.Content text
---@field subtitle? parlab.Content text
---@field [integer] parlab.Content

---@class parlab.Block
---@field kind string
---@field prominent? boolean a page shows it below the next verdict, or else below the last

---@class parlab.Paragraph: parlab.Block
---@field text string
---@field lead? string goes before the text, and the terminal indents the other lines as far
---@field small? boolean small print
---@field unbroken? boolean the terminal keeps it on one line

---@class parlab.Table: parlab.Block
---@field heads? string[]
---@field rows string[][]
---@field left? table<integer, boolean> the columns of words; the others are aligned to the right
---@field keys? integer how many columns name a row; a split table repeats them
---@field marks? string[] for each row, signs that the footnotes explain
---@field footnotes? parlab.Block[]
---@field noun? string what the rows are, in the plural; the terminal thins only a table with one
---@field groups? { noun: string, [integer]: any } each row's group, which thinning keeps whole

---@class parlab.Verdict: parlab.Block
---@field headline string
---@field tone? "good"|"bad"
---@field evidence? string
---@field advice? string each line after the first is an item of a list
---@field source? { line: integer, code: string } the line of a program that is to blame
---@field cause? string with one, the terminal labels the three parts

---A kind of figure is a module that draws its data in both media, as chart.lua and bars.lua do.
---@class parlab.FigureKind
---@field svg fun(data: any): parlab.Drawing
---@field text fun(data: any): string? lines of at most 80 columns, safe for a terminal

---@param words? string
---@param style? { lead: string?, small: boolean?, unbroken: boolean?, prominent: boolean? }
---@return parlab.Paragraph?
function view.paragraph(words, style)
  return words and tables.update({ kind = "paragraph", text = words }, style)
end

---Small print.
---@param words? string
---@return parlab.Paragraph?
function view.remark(words)
  return view.paragraph(words, { small = true })
end

---Lines of a program's output.
---@param lines string[]
---@return parlab.Block
function view.output(lines)
  return { kind = "output", lines = lines }
end

---@param rows string[][] each a name, a value and perhaps its meaning
---@return parlab.Block?
function view.terms(rows)
  return rows[1] and { kind = "terms", rows = rows }
end

---@param fields table those of a parlab.Table; `footnotes` may be any content
---@return parlab.Table
function view.table(fields)
  fields.kind = "table"
  return fields
end

---@class parlab.Column
---@field [1] string its head
---@field [2] string|fun(item: any): any a field of the items, or a function; nil or false if none
---@field [3]? fun(value: any): string
---@field empty? string the cell of an item without a value
---@field left? boolean
---@field key? boolean it names the row

---@param column parlab.Column
---@param item any
---@return any
local function read(column, item)
  if type(column[2]) == "function" then
    return column[2](item)
  end
  return item[column[2]]
end

---The same column for a table that the items have as a field, if they have it.
---@param field string
---@param column parlab.Column
---@return parlab.Column
function view.column_of(field, column)
  local function read_within(item)
    return item[field] and read(column, item[field])
  end
  return { column[1], read_within, column[3], empty = column.empty }
end

---@param column parlab.Column
---@param items any[]
---@return string[]? cells if any item has a value
local function cells_of(column, items)
  local cells, is_filled, format = {}, false, column[3] or tostring
  for i, item in ipairs(items) do
    local value = read(column, item)
    if value then
      cells[i], is_filled = format(value), true
    else
      cells[i] = column.empty or ""
    end
  end
  return is_filled and cells or nil
end

---A table with a row for each item. A column in which no item has a value is left out.
---@param items any[]
---@param columns parlab.Column[]
---@param fields? table further ones of a parlab.Table
---@return parlab.Table? block if there are items
function view.tabulate(items, columns, fields)
  local block = view.table(fields or {})
  block.heads, block.rows, block.left = {}, {}, {}
  for _, column in ipairs(columns) do
    local cells = cells_of(column, items)
    if cells then
      table.insert(block.heads, column[1])
      block.left[#block.heads] = column.left
      block.keys = column.key and #block.heads or block.keys
      for i, cell in ipairs(cells) do
        block.rows[i] = block.rows[i] or {}
        table.insert(block.rows[i], cell)
      end
    end
  end
  return block.rows[1] and block
end

---@param fields table those of a parlab.Verdict
---@return parlab.Verdict
function view.verdict(fields)
  fields.kind = "verdict"
  return fields
end

---@param drawer parlab.FigureKind
---@param data? table
---@return { kind: string, drawer: parlab.FigureKind, data: table }? block if there is data
function view.figure(drawer, data)
  return data and { kind = "figure", drawer = drawer, data = data }
end

---Blocks that belong together. The terminal puts no empty line between them.
---@param heading parlab.Content text, or nothing
---@param content parlab.Content
---@param style? { prominent: boolean? }
---@return parlab.Block
function view.section(heading, content, style)
  return tables.update({ kind = "section", heading = heading, content = content }, style)
end

---The same thing said briefly for the terminal, and in full for the page.
---@param brief parlab.Content
---@param full? parlab.Content
---@return parlab.Block
function view.either(brief, full)
  return { kind = "either", brief = brief, full = full }
end

---What only a page has room for. If it is a function, the terminal does not pay for it.
---@param full parlab.Content
---@return parlab.Block
function view.detail(full)
  return view.either(nil, full)
end

---@param content parlab.Content
---@param length "brief"|"full"
---@return parlab.Content
local function choose(content, length)
  if type(content) == "function" then
    return choose(content(), length)
  elseif type(content) == "table" and content.kind == "either" then
    return choose(content[length], length)
  end
  return content
end

---Appends content as the renderers take it: blocks only, without gaps or choices.
---@param blocks table[]
---@param content parlab.Content
---@param length "brief"|"full"
---@return table[] blocks
local function append(blocks, content, length)
  content = choose(content, length)
  if not content then
    return blocks
  elseif type(content) == "string" then
    table.insert(blocks, view.paragraph(content))
  elseif content.kind == "section" then
    local section = { kind = "section", heading = choose(content.heading, length) }
    section.prominent = content.prominent
    if append(section, content.content, length)[1] then
      table.insert(blocks, section)
    end
  elseif content.footnotes then
    local footnotes = append({}, content.footnotes, length)
    table.insert(blocks, tables.update(tables.update({}, content), { footnotes = footnotes }))
  elseif content.kind then
    table.insert(blocks, content)
  else
    for i = 1, tables.last_position(content) do
      append(blocks, content[i], length)
    end
  end
  return blocks
end

---@param document parlab.Document|parlab.Block
---@param length "brief"|"full"
---@return table
local function resolve(document, length)
  local title, subtitle = choose(document.title, length), choose(document.subtitle, length)
  return append({ title = title, subtitle = subtitle }, document, length)
end

---@param document parlab.Document|parlab.Block
---@return string
function view.text(document)
  return terminal.render(resolve(document, "brief"))
end

---The `show` of a kind of object.
---@param describe fun(self: any): parlab.Content
---@return fun(self: any): string
function view.printer(describe)
  return function(self)
    return view.text { describe(self) }
  end
end

---Checks the path of a report.
---@param fn string the function to blame
---@param path any
---@return boolean is_page and else it is an SVG file
function view.check_path(fn, path)
  local extension = text.extension(core.check.string(fn, "path", path))
  if extension ~= "html" and extension ~= "htm" and extension ~= "svg" then
    core.check.expected(fn, "path", path, "a name that ends in .html or .svg")
  end
  return extension ~= "svg"
end

---Writes the document as a page; or, if the path ends in .svg, its first figure.
---@param path string
---@param document parlab.Document|parlab.Block
---@param figure_title? string for an SVG file, in place of the figure's own
---@return true? written
---@return string? message
function view.write(path, document, figure_title)
  local page, blocks = require "parlab.view.page", resolve(document, "full")
  if text.extension(path) == "svg" then
    return core.text.write_file(path, page.render_figure(blocks, figure_title))
  end
  return core.text.write_file(path, page.render(blocks))
end

return view
