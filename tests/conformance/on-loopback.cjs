// For `node --require`: the MCP conformance suite's servers would otherwise listen on every interface.
const { Server } = require("node:net");

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) {
  if (typeof port !== "number" || typeof rest[0] === "string") return listen.call(this, port, ...rest);
  // Naming a host makes `listen` look it up first, and the suite reads the port at once.
  this._listen2("127.0.0.1", port, 4);
  const done = rest.find((argument) => typeof argument === "function");
  return done ? this.once("listening", done) : this;
};
