---@meta
-- Written by `make reference` from the schemas of options. Change those.

---@class parlab.GraphOptions
---@field cost? string the attribute or column that holds the costs; with `costs`, that table's
---@field costs? string a table of task,cost that fills in or overrides the costs
---@field log? string a .ninja_log; by default the one beside the file
---@field speed? number flop/s, by which costs become seconds
---@field bandwidth? number bytes/s, by which sizes become communication
---@field decimal? "."|"," the decimal mark of a table
