-- What the running API really holds: its modules, its objects' kinds and their methods.
local live = {}

---A module by the name that users write, if it is loaded.
---@param name string
---@return table?
function live.module(name)
  if not name:find("^pl%f[.\0]") then
    return package.loaded[name]
  end
  local module = package.loaded.parlab
  for key in name:gmatch("%.([^.]+)") do
    module = module and module[key]
  end
  return module
end

---Arrays hide theirs from `getmetatable`.
---@param value any
---@return table?
function live.metatable(value)
  local metatable = (debug and debug.getmetatable or getmetatable)(value)
  return type(metatable) == "string" and { __name = metatable } or metatable
end

---Such as "study", for one of parlab's objects.
---@param value any
---@return string?
function live.kind(value)
  local name = rawget(live.metatable(value) or {}, "__name")
  return type(name) == "string" and name:match("^parlab%.(%S+)") or nil
end

---The functions that a metatable's `__index` offers. Where that is a function, they are in the
---tables that it closes over.
---@param metatable? table
---@param found? table<string, function>
---@param seen? table<table, true> a class may be its own metatable
---@return table<string, function>
function live.methods(metatable, found, seen)
  found, seen = found or {}, seen or { [_G] = true }
  local index = metatable and rawget(metatable, "__index")
  local holders = { index }
  if type(index) == "function" and debug then
    for i = 1, debug.getinfo(index, "u").nups do
      holders[i] = select(2, debug.getupvalue(index, i)) or false
    end
  end
  for _, holder in ipairs(holders) do
    if type(holder) == "table" and not seen[holder] then
      seen[holder] = true
      for key, value in next, holder do
        if type(key) == "string" and type(value) == "function" and not key:find("^__") then
          found[key] = found[key] or value
        end
      end
      live.methods(live.metatable(holder), found, seen)
    end
  end
  return found
end

return live
