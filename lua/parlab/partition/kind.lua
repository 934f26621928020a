-- What loop and grid partitions share.
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"

---A partition goes by its private `settings`, so changing its other fields changes nothing. Its
---`handle` does not travel to a worker, and is made again there.
---@param name string
---@param methods table
---@param new_handle fun(fn: string, settings: table): userdata
---@param show fun(self: any): string
---@return parlab.Kind
return function(name, methods, new_handle, show)
  return object.kind(name, {
    noun = "a partition",
    show = show,
    check = fields.object { settings = fields.table },
    methods = function(self, key)
      if key ~= "handle" or not self.settings then
        return methods[key]
      end
      self.handle = new_handle("pl.partition", self.settings)
      return self.handle
    end,
  })
end
