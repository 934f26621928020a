-- For formats whose runs have named parameters: which of them is p, and which is n.
local headings = require "parlab.base.table.headings"
local sheet = require "parlab.study.formats.sheet"

---Where names do not tell, the one parameter that varies is p, and then the one other is n.
---@param found parlab.Sheet
---@param count integer the first so many columns are parameters
---@param options parlab.LoadOptions
return function(found, count, options)
  local named, sizes, unnamed = options.p and sheet.find_column(found, "p", options.p), 0, {}
  for column = 1, count do
    local role = headings.read(found.names[column]).role
    local varies = sheet.varies(found.columns[column])
    if role == "p" and varies then
      named = named or column
    elseif role == "n" then
      sizes = sizes + 1
    elseif
      column ~= named
      and role ~= "p"
      and role ~= "repeat"
      and (varies or count == 1)
      and tonumber(found.columns[column][1])
    then
      unnamed[#unnamed + 1] = column
    end
  end
  if #unnamed ~= 1 or named and (sizes > 0 or options.n) then
    return
  end
  local role = named and "n" or "p"
  found[role] = unnamed[1]
  table.insert(
    found.notes,
    ('%s is taken to be the parameter "%s".'):format(role, found.names[unnamed[1]])
  )
end
