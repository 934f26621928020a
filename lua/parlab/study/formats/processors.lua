-- Finds p in a sheet: a column, the product of two, or a number inside a name.
local cells = require "parlab.base.table.cells"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local names = require "parlab.study.formats.names"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local trend = require "parlab.study.formats.trend"

---@param found parlab.Sheet
---@param columns integer[]
---@return any[] products a cell that is no number, such as "serial", stays
local function multiply(found, columns)
  local products = {}
  for row = 1, found.count do
    local product = 1
    for _, column in ipairs(columns) do
      local cell = found.columns[column][row]
      local factor = cell == "" and 1 or tonumber(cell)
      product = math.type(product) and (factor and product * math.max(factor, 1) or cell) or product
    end
    products[row] = product
  end
  return products
end

---Whether one column counts all that another does, and more finely: cores against nodes.
---@param found parlab.Sheet
---@param column integer
---@param other integer
---@return boolean
local function includes(found, column, other)
  for row = 1, found.count do
    local own, part = tonumber(found.columns[column][row]), tonumber(found.columns[other][row])
    if own and part and part > 0 and own % part ~= 0 or part and not own then
      return false
    end
  end
  return true
end

---Of several counts that vary, p is the one that includes the others, or else the product of the
---processes and what each of them has.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer
local function combine(found, columns)
  local of_kind = {}
  for _, column in ipairs(columns) do
    local heading = found.headings[column]
    local is_each = heading.counts == "threads" and not heading.total
    of_kind[is_each and "threads" or heading.per and "per" or heading.counts] = column
  end
  of_kind.ranks = of_kind.ranks or of_kind.workers
  local whole = tables.find(columns, function(column)
    local is_factor = column == of_kind.per or column == of_kind.threads and of_kind.ranks
    return not is_factor
      and not tables.find(columns, function(other)
        local is_split = column == of_kind.ranks and other == of_kind.threads
        return is_split or not includes(found, column, other)
      end)
  end)
  local factors = {
    of_kind.ranks or of_kind.nodes,
    of_kind.ranks and of_kind.threads or of_kind.per or of_kind.threads,
  }
  local is_product = factors[1] and factors[2] and (of_kind.ranks or #columns == 2)
  -- Threads in proportion to the ranks may as well be their total.
  if
    is_product
    and trend.spread(trend.of(found, factors[2], factors[1]) or {}, function(point)
        return point.low == point.high and point.value / point.p or point.p
      end)
      == 1
  then
    is_product = false
  end
  if whole then
    table.insert(found.notes, ("p is the column %s."):format(text.quote(found.names[whole])))
  elseif is_product then
    local name = found.names[factors[1]] .. " × " .. found.names[factors[2]]
    whole = sheet.add_column(found, name, multiply(found, factors), { role = "p" })
    table.insert(found.notes, ("p is %s."):format(text.printable(name)))
  else
    local template = "%s could each be the processor count. Pick one with @p"
    errors.fail(template, sheet.list_columns(found, columns))
  end
  if is_product and of_kind.ranks and of_kind.threads then
    found.parameters = { [of_kind.ranks] = "ranks", [of_kind.threads] = "threads" }
  end
  return whole
end

---Whether these counts are borne out: a result gets better with them, and none is absurd.
---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_borne_out(found, column)
  for other, heading in ipairs(table.move(found.headings, 1, 100, 1, {})) do
    local is_time = other == found.time or heading.role == "time" or found.headless
    if other ~= column and (is_time or heading.role == "speedup") then
      local points = trend.of(found, other, column)
      if points and (is_time and trend.scales or trend.rises)(points) then
        return points[#points].p <= 1 << 20 and (found.headless or points[1].p <= 64)
      end
    end
  end
  return false
end

---A column with a heading such as "N" or "Threads in the pool", or the first without any.
---@param found parlab.Sheet
---@return integer?
local function likely_column(found)
  local is_bare = found.headless and cells.is_numeric(found.columns[1][1])
  for column, name in ipairs(table.move(found.names, 1, found.headless and 3 or 100, 1, {})) do
    local heading = found.headings[column]
    local is_free = not headings.RESULTS[heading.role]
      and column ~= found.time
      and column ~= found.n
    local is_likely = is_bare
      or name:lower() == "n"
      or name == "line"
      or heading.counts and not heading.per
    local is_whole = tostring(found.columns[column][found.count]):find("^%d+$")
    if is_free and is_likely and is_whole and is_borne_out(found, column) then
      table.insert(found.notes, ("p is taken to be the column %s."):format(text.quote(name)))
      return column
    end
  end
end

---@param found parlab.Sheet
---@param column integer of text
---@param is_wanted? boolean the user has named it
---@return integer? column a new one, of the counts in that text
local function inside_names(found, column, is_wanted)
  local counts, is_guess = names.counts(found.columns[column])
  if not counts then
    return nil
  end
  -- hyperfine lists its reference first.
  if counts[1] == "" and tables.set(found.names).Relative then
    counts[1] = "baseline"
  end
  local added = sheet.add_column(found, "p", counts, { role = "p" })
  if is_guess and not is_wanted and not is_borne_out(found, added) then
    found.names[added], found.columns[added], found.headings[added] = nil, nil, nil
    return nil
  end
  found.headings[column].role = "series"
  sheet.drop_empty(found, added, sheet.skipper(found, "because it has no processor count"))
  table.insert(found.notes, ("p is the count in %s."):format(text.quote(found.names[column])))
  return added
end

---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_text(found, column)
  local last = found.columns[column][found.count]
  return type(last) == "string" and not cells.is_numeric(last) and not headings.count(last)
    or found.headings[column].role ~= "p"
      and found.columns[column][1] ~= last
      and not cells.is_numeric(last)
end

---@param found parlab.Sheet
---@return integer?
local function guess(found)
  local column = likely_column(found)
  for other = 1, math.min(#found.names, 100) do
    local role = found.headings[other].role
    if
      not column
      and role ~= "remark"
      and found.names[other] ~= details.COLUMN
      and other ~= found.time
      and is_text(found, other)
    then
      column = inside_names(found, other)
    end
  end
  return column
end

---@param found parlab.Sheet its `p` is set where the format or the user has named a column
return function(found)
  if found.p then
    local is_name = found.headings[found.p].role ~= "p" and is_text(found, found.p)
    found.p = is_name and inside_names(found, found.p, true) or found.p
    return
  end
  local named = sheet.columns_of(found, "p")
  local varying = tables.filter(named, function(column)
    return sheet.varies(found.columns[column])
  end)
  if varying[2] then
    found.p = combine(found, varying)
  elseif varying[1] and named[2] then
    table.insert(found.notes, ("p is the column %s."):format(sheet.list_columns(found, varying)))
  end
  found.p = found.p or varying[1] or guess(found) or named[1]
  if not found.p and found.is_log then
    errors.fail("no processor count is found in it. Give the text that precedes each with @p_from")
  elseif not found.p then
    local template = "no column is clearly the processor count. Pick one of %s with @p"
    errors.fail(template, text.choices(found.names))
  end
end
