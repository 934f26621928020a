-- The tables that workflow tools write, whose headings are fixed: each row as a record.
local errors = require "parlab.base.errors"
local reader = require "parlab.base.table.reader"

local records = {}

local MOST_TITLE_LINES = 20

---@type parlab.Dialect
local DIALECT = {
  is_row = function(line)
    return not (reader.is_empty(line) or reader.is_comment(line))
  end,
  split = reader.split,
  line_break = " ",
}

---@param content string
---@param is_heading fun(has: table<string, boolean>): boolean? by its names, in lower case
---@return parlab.Layout?
function records.layout(content, is_heading)
  local function judge(names, at, separator)
    local has = {}
    for column, name in ipairs(names) do
      names[column] = name:lower()
      has[names[column]] = true
    end
    return is_heading(has) and { separator = separator, names = names, first = at + 1, score = 1 }
  end
  return reader.find_layout(reader.first_lines(content), judge, function(best, at)
    return best or at == MOST_TITLE_LINES
  end) or nil
end

---Files that were joined repeat their heading, which is passed over.
---@param content string
---@param layout parlab.Layout
---@param visit fun(record: table<string, string>, line: integer)
function records.each(content, layout, visit)
  local names = layout.names --[[@as string[] ]]
  local heading = table.concat(names, "\t")
  reader.walk(content, layout, DIALECT, function(row, line)
    if #row > 1 and table.concat(row, "\t"):lower() ~= heading then
      reader.check_width(row, line, layout, #names)
      local record = {}
      for column, name in ipairs(names) do
        record[name] = row[column] or ""
      end
      visit(record, line)
    end
  end, function() end)
end

---What a file of times says when it is given as the graph.
---@param what string
---@param graph string where the graph comes from
---@return parlab.GraphReader
function records.refusal(what, graph)
  return function()
    return errors.fail("it is %s, which has no dependencies: give it as @costs for %s", what, graph)
  end
end

return records
