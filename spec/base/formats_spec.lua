local formats = require "parlab.base.formats"
local support = require "spec.support"

describe("a registry of formats", function()
  local upper = { name = "upper", extensions = { ".up", ".u" }, write = function(word) return word:upper() end }
  local in_json = { recognises = function(input) return input:field "word" ~= nil end }
  local any = { recognises = function() return true end }
  local registry = formats.registry { upper, in_json, any }

  it("gives a file to the first format that recognises it", function()
    assert.equal(in_json, registry:reader(formats.input '\xEF\xBB\xBF{"word": 1}'))
    assert.equal(any, registry:reader(formats.input '{"other": 1}'))
    local last = { read = function() end }
    assert.equal(last, formats.registry({ upper, in_json, last }):reader(formats.input "text"))
  end)

  it("picks a writer by the extension, or by its name", function()
    local dir <close> = support.folder()
    assert(registry:save("f", "a", dir "x.U"))
    assert(registry:save("f", "b", dir "y", "upper"))
    assert.same({ "A", "B" }, { support.read(dir "x.U"), support.read(dir "y") })
    support.raises('f: path must be a name that ends in .up or .u, got "z"', registry.writer, registry, "f", "z")
  end)
end)
