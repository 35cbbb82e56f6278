// A runtime with no module loader can reach no file, not even one that exists.
import("./no-loader.js").catch((error) => console.log(error.message.split(": ").pop()));
