-- CSV and other text tables, of edges or of tasks.
local Rows = require "parlab.dag.formats.rows"
local read_edges = require "parlab.dag.formats.edge_list"
local read_tasks = require "parlab.dag.formats.task_table"

local csv = { options = { cost = true } }

---Whatever no other format took.
---@return boolean
function csv.recognises()
  return true
end

---@param content string
---@param options parlab.GraphOptions
---@return parlab.GraphDraft
function csv.read(content, options)
  local rows = Rows.open(content, options)
  local read = rows.columns.task and read_tasks or read_edges
  read(rows)
  return rows.draft
end

return csv
