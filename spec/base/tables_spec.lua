local tables = require "parlab.base.tables"

local function is_odd(number)
  return number % 2 == 1
end

describe("tables", function()
  it("maps without holes, and keeps false", function()
    assert.same({ true, false }, tables.map({ 1, 2 }, is_odd))
    local positions = tables.map({ 4, 5, 7 }, function(number, position)
      return is_odd(number) and position or nil
    end)
    assert.same({ 2, 3 }, positions)
    assert.same({ 1, 3 }, tables.pluck({ { p = 1 }, {}, { p = 3 } }, "p"))
  end)

  it("selects and groups in the order of the list", function()
    assert.same({ 5, 3 }, tables.filter({ 2, 5, 3 }, is_odd))
    assert.equal(5, tables.find({ 2, 5, 3 }, is_odd))
    assert.is_nil(tables.find({ 2 }, is_odd))
    assert.same({ 2, 1 }, tables.distinct { 2, 1, 2 })
    assert.same({ { 2, 4 }, { 5, 3 } }, tables.group({ 2, 5, 4, 3 }, is_odd))
  end)

  it("changes a table only in append and update", function()
    local list, map = { 1 }, { a = 1, b = 1 }
    assert.same({ 1, 2, 3 }, tables.join(list, {}, { 2, 3 }))
    assert.equal(list, tables.append(list, { 4 }))
    assert.same({ 1, 4 }, list)
    assert.equal(map, tables.update(map, { b = false }))
    assert.same({ a = 1, b = false }, map)
  end)

  it("finds the largest", function()
    assert.same({ 5, 0 }, { tables.largest { 2, 5, 3 }, tables.largest {} })
  end)

  it("goes between keys and lists", function()
    assert.same({ "a", "b", "c" }, tables.keys { c = 1, a = 2, b = 3 })
    assert.same({ a = true, b = true }, tables.set { "a", "b" })
  end)
end)
