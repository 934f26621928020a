local errors = require "parlab.base.errors"
local json = require "parlab.base.json"

describe("decoding JSON", function()
  it("reads a bare NaN or Infinity as null, and leaves strings alone", function()
    local decoded = json.decode '{"a": "x\\", NaN", "b\\\\": 0.1,\n"NaN": -Infinity, "d": [1e3, inf]}'
    assert.same({ { a = 'x", NaN', ["b\\"] = 0.1, d = { 1000 } } }, decoded.values)
    assert.equal("line 2: a number must be finite, got Infinity", decoded.non_finite)
    assert.is_nil(json.decode('{"info": "NaN"}').non_finite)
  end)

  it("nests 64 deep and no more", function()
    local function nested(depth)
      return errors.attempt(nil, json.decode, ("["):rep(depth) .. ("]"):rep(depth))
    end
    assert(nested(64))
    for _, depth in ipairs { 65, 1000000 } do
      assert.same({ nil, "it is nested more than 64 deep, which is the limit" }, { nested(depth) })
    end
  end)

  it("finds the line of a value, or of what would hold it", function()
    local decoded = json.decode '\n{"a": {"b": "],"},\n"b": [1,\n{"c":\n2}]}'
    assert.equal(5, json.line_of(decoded, { "c", { 2, { "b" } } }))
    assert.equal(3, json.line_of(decoded, { "c", { 3, { "b" } } }))
    assert.equal(2, json.line_of(decoded, { "missing" }))
  end)
end)
