-- What Lua's `table` library lacks. Only `append` and `update` change a table that they are given.
local tables = {}

---What `f` gives for each item and its position. A nil is left out.
---@generic T
---@param list T[]
---@param f fun(item: T, position: integer): any
---@return any[]
function tables.map(list, f)
  local results = {}
  for i, item in ipairs(list) do
    results[#results + 1] = f(item, i)
  end
  return results
end

---One field of each item that has it.
---@param list table[]
---@param field any
---@return any[]
function tables.pluck(list, field)
  local values = {}
  for _, item in ipairs(list) do
    values[#values + 1] = item[field]
  end
  return values
end

---@generic T
---@param list T[]
---@param accepts fun(item: T, position: integer): any
---@return T[]
function tables.filter(list, accepts)
  local kept = {}
  for i, item in ipairs(list) do
    if accepts(item, i) then
      kept[#kept + 1] = item
    end
  end
  return kept
end

---The items that are accepted, or all of them if none is.
---@generic T
---@param list T[]
---@param accepts fun(item: T): any
---@return T[]
function tables.prefer(list, accepts)
  local accepted = tables.filter(list, accepts)
  return accepted[1] and accepted or list
end

---@generic T
---@param list T[]
---@param accepts fun(item: T): any
---@return T? first
function tables.find(list, accepts)
  for _, item in ipairs(list) do
    if accepts(item) then
      return item
    end
  end
end

---The items in their order, without repeats.
---@generic T
---@param list T[]
---@return T[]
function tables.distinct(list)
  local kept, is_seen = {}, {}
  for _, item in ipairs(list) do
    if not is_seen[item] then
      is_seen[item] = true
      kept[#kept + 1] = item
    end
  end
  return kept
end

---A list for each key that the items have, in the order in which the keys first appear.
---@generic T
---@param list T[]
---@param key_of fun(item: T): any
---@return T[][]
function tables.group(list, key_of)
  local groups, by_key = {}, {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if not by_key[key] then
      by_key[key] = {}
      table.insert(groups, by_key[key])
    end
    table.insert(by_key[key], item)
  end
  return groups
end

---@param list any[]
---@param more any[]
---@return any[] list
function tables.append(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---The items of all the lists in a new one. Of one list, that is a copy.
---@param ... any[]
---@return any[]
function tables.join(...)
  local joined = {}
  for _, list in ipairs { ... } do
    tables.append(joined, list)
  end
  return joined
end

---Gives `target` the fields of `source`. With an empty target, that is a copy.
---@param target table
---@param source? table
---@return any target
function tables.update(target, source)
  for key, value in pairs(source or {}) do
    target[key] = value
  end
  return target
end

---A copy with only these fields.
---@param source table
---@param keys any[]
---@return table
function tables.pick(source, keys)
  local picked = {}
  for _, key in ipairs(keys) do
    picked[key] = source[key]
  end
  return picked
end

---@param map table
---@return any[] keys sorted
function tables.keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param list any[]
---@return table<any, true>
function tables.set(list)
  local members = {}
  for _, item in ipairs(list) do
    members[item] = true
  end
  return members
end

---The length of a list that may have gaps, and other keys.
---@param list table
---@return integer
function tables.last_position(list)
  local last = 0
  for key in pairs(list) do
    if math.type(key) and key > last then
      last = key
    end
  end
  return last
end

---@generic T: number
---@param list T[] of which none is negative
---@return T largest 0 if there is none
function tables.largest(list)
  local largest = 0
  for _, value in ipairs(list) do
    if value > largest then
      largest = value
    end
  end
  return largest
end

---A text that is the same for equal values. It sees only the type of a function, a userdata,
---or a table below so many levels.
---@param value any
---@param depth integer
---@return string
function tables.spell_out(value, depth)
  if type(value) == "number" or type(value) == "string" or type(value) == "boolean" then
    return ("%q"):format(value)
  elseif type(value) ~= "table" or depth == 0 then
    return type(value)
  end
  local entries = {}
  for key, each in pairs(value) do
    table.insert(entries, tables.spell_out(key, 0) .. "=" .. tables.spell_out(each, depth - 1))
  end
  table.sort(entries)
  return "{" .. table.concat(entries, ",") .. "}"
end

return tables
