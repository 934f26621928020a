-- pl.network: models of the network between ranks. The rest is loaded on first use.

---Models of the network between MPI ranks: its shape, its routes and the cost of communication.
local network = {}

---A network of some topology, with or without a size and speeds.
---```lua
---print(pl.network.new { topology = "torus", p = 4096, latency = 1e-6, bandwidth = 25e9 })
---```
---@param options parlab.NetworkOptions
---@return parlab.Network
function network.new(options)
  return require("parlab.network.model").new("pl.network.new", options)
end

---The latency and the bandwidth that fit the one-way times of messages best.
---```lua
---print(pl.network.fit { bytes = { 8, 1024, 1048576 }, time = { 1.1e-6, 1.2e-6, 90e-6 } })
---```
---@param options { bytes: number[], time: number[] }
---@return parlab.Link
function network.fit(options)
  return require("parlab.network.link").fit("pl.network.fit", options)
end

return network
