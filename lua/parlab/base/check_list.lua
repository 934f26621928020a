local check = require("parlab.core").check

---A checked copy of a list, which may have no holes and no other keys.
---@generic T
---@param fn string
---@param name string
---@param list any
---@param check_item fun(fn: string, name: string, item: any): T
---@return T[]
return function(fn, name, list, check_item)
  if type(list) ~= "table" then
    check.expected(fn, name, list, "a list")
  end
  local count, copy = 0, {}
  for _ in pairs(list) do
    count = count + 1
  end
  for i = 1, count do
    -- Naming each of a million items would cost more than checking them.
    local is_good, result = xpcall(check_item, check.note_interrupt, fn, name, list[i])
    if not is_good then
      check_item(fn, ("%s[%d]"):format(name, i), list[i])
      error(result, 0) -- the item is good after all, so this was Ctrl-C
    end
    copy[i] = result
  end
  return copy
end
